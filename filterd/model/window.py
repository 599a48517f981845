"""Finding the worst window of a long text, so that innocent padding cannot dilute spam.

The text is cut into pieces, and each piece's surface features are summed once. Any run of pieces
can then be rated by adding up. Widths count a Chinese character as two.
"""

from typing import NamedTuple

import numpy as np

from filterd.model.head import Head, surface_margin, surface_sums
from filterd.text.arrays import Array
from filterd.text.chars import BLANK, HAN, IN_WORD, SPACE, STOP
from filterd.text.compiled import inline, stage
from filterd.text.limits import MAX_CHARS
from filterd.text.reader import Page, Reader, read_features

_SHORTEST_PIECE, _LONGEST_PIECE = 12, 40
_MOST_PIECES_A_WINDOW = 24


class Windowing(NamedTuple):
    long: int  # a text no wider than this is scored whole
    narrowest: int
    # A window's margin is lowered by `toll + rate * ln(text's width / window's width)`, since the
    # more windows a text has, the worse the worst is by chance.
    toll: float
    rate: float


class Pieces(NamedTuple):
    """Scratch space: for each piece, running totals of characters, width, weight and energy."""

    totals: Array
    window: Array


def new_pieces() -> Pieces:
    return Pieces(np.zeros((MAX_CHARS // 4, 4), np.int64), np.empty(MAX_CHARS, np.uint32))


@inline
def width_of(chars: Array) -> int:
    width = chars.size
    for at in range(chars.size):
        width += chars[at] & HAN != 0
    return width


@inline
def _piece_end(chars: Array, at: int) -> int:
    """A piece ends with a clause, else with a word, else anywhere."""
    width = 0
    while at < chars.size - 1 and width < _LONGEST_PIECE:
        char = chars[at]
        width += 1 + (char & HAN != 0)
        at += 1
        if width >= _SHORTEST_PIECE and not char & IN_WORD and char & (SPACE | STOP):
            break
    return at


@stage
def _framed(chars: Array, start: int, end: int, window: Array) -> int:
    """Copy characters between two spaces, as a text of their own would have them."""
    start += chars[start] & SPACE != 0
    end -= end > start and chars[end - 1] & SPACE != 0
    window[0] = window[end - start + 1] = BLANK
    for at in range(start, end):
        window[at - start + 1] = chars[at]
    return end - start + 2


@stage
def _sum_pieces(reader: Reader, head: Head, chars: Array, page: Page, pieces: Pieces) -> int:
    totals, count = pieces.totals, 0
    totals[0, 0] = 1
    while totals[count, 0] < chars.size - 1:
        start = totals[count, 0]
        end = _piece_end(chars, start)
        piece = pieces.window[: _framed(chars, start, end, pieces.window)]
        _, features = read_features(reader, piece, page, False)
        weight, energy = surface_sums(head, 0, page.features.slots[:features])
        for column, amount in enumerate((end - start, width_of(chars[start:end]), weight, energy)):
            totals[count + 1, column] = totals[count, column] + amount
        count += 1
    return count


@stage
def worst_window(
    windowing: Windowing, reader: Reader, head: Head, chars: Array, page: Page, pieces: Pieces
) -> tuple[int, float]:
    """Leave the worst window in `pieces.window`. Returns its size, and the allowance for length."""
    totals, count = pieces.totals, _sum_pieces(reader, head, chars, page, pieces)
    worst, start, end, allowance = -np.inf, 1, 1, np.inf
    for first in range(count):
        for last in range(first + 1, min(first + _MOST_PIECES_A_WINDOW, count) + 1):
            width = totals[last, 1] - totals[first, 1]
            weight, energy = totals[last, 2] - totals[first, 2], totals[last, 3] - totals[first, 3]
            margin = surface_margin(head, 0, weight, energy)
            if width < windowing.narrowest or margin <= worst:
                continue
            discount = windowing.rate * np.log(totals[count, 1] / width)
            if margin - discount > worst:
                worst, allowance = margin - discount, windowing.toll + discount
                start, end = totals[first, 0], totals[last, 0]
    return _framed(chars, start, end, pieces.window), allowance
