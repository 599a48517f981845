"""Finding the worst window of a long text, so that innocent padding cannot dilute spam.

Each surface feature's weight and energy are credited to the character where it begins. The text
is cut into pieces, and any run of pieces can then be rated by adding up. That rating only finds
the window, which the scorer then reads as a text of its own. Widths count Chinese characters twice.
"""

from typing import NamedTuple

import numpy as np

from filterd.model.head import ENERGY, ENERGY_BITS, Head, log_odds, surface_margin
from filterd.text.arrays import Array
from filterd.text.chars import BLANK, HAN, SPACE, STOP
from filterd.text.compiled import inline, stage
from filterd.text.features import Features
from filterd.text.limits import MAX_CHARS

# The most characters that are read at once. Longer sums say more of length than of spam, and
# would let padding use up the features of the spam that follows it.
SHEET = 400
_SHORTEST_PIECE, _LONGEST_PIECE = 12, 40
_MOST_PIECES_A_WINDOW = 24
# A rating can be fooled, so each stretch of this many pieces puts a window forward.
STRETCH = 32
_DOUBT = 3.0


class Windowing(NamedTuple):
    long: int  # a text no wider than this is only scored whole
    narrowest: int
    # A window's log-odds are lowered by `toll + rate * ln(text's width / window's width)`, since
    # the more windows a text has, the worse the worst is by chance.
    toll: float
    rate: float
    doubt_below: float  # under these log-odds a window's say falls away steeply


class Pieces(NamedTuple):
    """Scratch space."""

    credits: Array  # weight and energy, for each character
    totals: Array  # running totals of characters, width, weight and energy, for each piece
    window: Array


class Window(NamedTuple):
    start: int
    end: int
    allowance: float
    rating: float  # its log-odds by surface features alone, less the allowance


def new_pieces() -> Pieces:
    credits, totals = np.empty((MAX_CHARS, 2), np.int32), np.zeros((MAX_CHARS // 4, 4), np.int64)
    return Pieces(credits, totals, np.empty(MAX_CHARS, np.uint32))


@inline
def width_of(chars: Array) -> int:
    width = chars.size
    for at in range(chars.size):
        width += chars[at] & HAN != 0
    return width


@stage
def credit(head: Head, features: Features, bits: int, credits: Array) -> None:
    """Share out the features of a sheet among its characters."""
    for at in range(len(credits)):
        credits[at, 0] = credits[at, 1] = 0
    # Every occurrence counts, or padding that repeats itself would seem to weigh nothing.
    for index in range(features.emitted[0]):
        slot, place = features.hashes[index] >> 32 - bits, features.origins[index]
        if place < len(credits):
            credits[place, 0] += head.surface[slot, 0] >> ENERGY_BITS
            credits[place, 1] += head.surface[slot, 0] & ENERGY


@stage
def cut_pieces(chars: Array, pieces: Pieces) -> int:
    """A piece ends with a word or a clause if it can. Returns how many there are."""
    totals = pieces.totals
    count = width = weight = energy = 0
    totals[0, 0] = 1
    for at in range(1, chars.size - 1):
        width += 1 + (chars[at] & HAN != 0)
        weight += pieces.credits[at, 0]
        energy += pieces.credits[at, 1]
        enough = _SHORTEST_PIECE if chars[at] & (SPACE | STOP) else _LONGEST_PIECE
        if width - totals[count, 1] >= enough or at == chars.size - 2:
            count += 1
            totals[count, 0], totals[count, 1] = at + 1, width
            totals[count, 2], totals[count, 3] = weight, energy
    return count


@stage
def worst_window(
    windowing: Windowing, head: Head, totals: Array, count: int, stretch: int
) -> Window:
    """Of those that begin in the stretch from this piece on."""
    worst = Window(1, min(totals[count, 0], SHEET), windowing.toll, -np.inf)
    for first in range(stretch, min(stretch + STRETCH, count)):
        for last in range(first + 1, min(first + _MOST_PIECES_A_WINDOW, count) + 1):
            width = totals[last, 1] - totals[first, 1]
            weight, energy = totals[last, 2] - totals[first, 2], totals[last, 3] - totals[first, 3]
            odds = log_odds(head, 0, surface_margin(head, 0, weight, energy) + head.biases[0])
            if width < windowing.narrowest or odds - windowing.toll <= worst.rating:
                continue
            allowance = windowing.toll + windowing.rate * np.log(totals[count, 1] / width)
            if odds - allowance > worst.rating:
                worst = Window(totals[first, 0], totals[last, 0], allowance, odds - allowance)
    return worst


@stage
def frame(chars: Array, window: Window, pieces: Pieces) -> int:
    """Copy a window between two spaces, as a text of its own would have them. Returns the size."""
    start = window.start + (chars[min(window.start, chars.size - 1)] & SPACE != 0)
    size = max(window.end - (chars[window.end - 1] & SPACE != 0) - start, 0)
    pieces.window[0] = pieces.window[size + 1] = BLANK
    for at in range(size):
        pieces.window[at + 1] = chars[start + at]
    return size + 2


@inline
def doubt(windowing: Windowing, odds: float) -> float:
    """Part of an innocent message often looks doubtful alone, so only a clear window counts."""
    return _DOUBT * max(windowing.doubt_below - odds, 0.0)
