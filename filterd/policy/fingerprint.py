"""MinHash sketches of folded text, which agree where two texts are near-duplicates.

Letters and Chinese characters are read. Every link reads alike, as does every word with a digit.
"""

import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from filterd.text.arrays import Array
from filterd.text.chars import CODE, DIGIT, HAN, IN_WORD, LETTER, SPACE, STOP, ZERO
from filterd.text.compiled import bound_to_types, inline, kernel, stage
from filterd.text.fold import Folding, batch_of, fold
from filterd.text.limits import MAX_CHARS
from filterd.text.table import MULTIPLIER, SEED, extend, mix
from filterd.text.unmask import unmask

# The share of its cells in which two sketches agree estimates the share of shingles in common.
CELLS = 64
# A band is two cells. Texts that share one are worth comparing.
BANDS = 16
# A text with fewer letters than this goes by its links, or with none is like no other. A Chinese
# character counts as three.
_NARROWEST = 12
# A shingle is the last 64 bits of text: two Chinese characters, or five letters.
_HAN_BITS, _LETTER_BITS = np.uint64(32), np.uint64(13)
_NOTHING, _HALF = np.uint64(0), np.uint64(32)
_PERMUTATIONS = np.random.RandomState(0).randint(2**32, size=CELLS, dtype=np.uint32) | 1
_DOT, _COLON, _SLASH = map(ord, ".:/")


class Fingerprints(NamedTuple):
    sketches: Array  # a row of CELLS for each text
    identities: Array  # equal where texts differ only in case, punctuation or disguise


class Fingerprinter(threading.local):
    """Thread-safe. It keeps one folding, so that sketches stay comparable across reloads."""

    def __init__(self, folding: Folding) -> None:
        self.folding = folding
        self._chars = np.empty(MAX_CHARS, np.uint32)
        self._least = np.empty(CELLS, np.uint32)
        self._kernel: Callable[..., int] | None = None

    def of(self, texts: Sequence[str]) -> Fingerprints:
        prints = _blank(len(texts))
        self._fill(prints, texts)
        return prints

    def folded(self, text: str) -> str:
        """The text as it is sketched, with its links and numbers still in it."""
        size = self._fill(_blank(1), [text])
        return (self._chars[:size] & CODE).tobytes().decode("utf-32-le", "replace")

    def _fill(self, prints: Fingerprints, texts: Sequence[str]) -> int:
        arguments = self.folding, *batch_of(texts), self._chars, self._least, *prints
        self._kernel = self._kernel or bound_to_types(_sketch_all, arguments)
        return self._kernel(*arguments)


def _blank(count: int) -> Fingerprints:
    return Fingerprints(np.empty((count, CELLS), np.uint16), np.empty(count, np.uint64))


@inline
def band_key(sketch: Array, band: int) -> np.uint64:
    cells = np.uint64(sketch[2 * band]) << np.uint64(16) | np.uint64(sketch[2 * band + 1])
    return mix(mix(SEED, band), cells)


@inline
def agreement(one: Array, other: Array) -> int:
    count = 0
    for cell in range(CELLS):
        count += one[cell] == other[cell]
    return count


@inline
def _add(shingle: np.uint64, least: Array) -> None:
    hashed = np.uint32(mix(SEED, shingle) * MULTIPLIER >> _HALF)
    for cell in range(CELLS):
        least[cell] = min(least[cell], np.uint32(hashed * _PERMUTATIONS[cell]))


@inline
def _goes_on_as_link(chars: Array, end: int) -> bool:
    """Whether the word that ends here is followed as in shop.example or https://."""
    if end + 3 > chars.size:
        return False
    if chars[end] & CODE == _COLON:
        return chars[end + 1] & CODE == _SLASH  # type: ignore[no-any-return]
    return chars[end] & CODE == _DOT and chars[end + 1] & chars[end + 2] & LETTER != 0  # type: ignore[no-any-return]


@inline
def _step(shingle: np.uint64, bits: np.uint64, char: int, least: Array) -> np.uint64:
    shingle = shingle << bits ^ np.uint64(char & CODE)
    _add(shingle, least)
    return shingle


@stage
def _sketch(chars: Array, least: Array) -> tuple[int, np.uint64]:
    """Returns how many letters were read, and a hash of the links that is SEED if there is none."""
    shingle, links, width, at = _NOTHING, SEED, 0, 1
    while at < chars.size:
        end, kinds = at, 0
        while chars[end] & (LETTER | DIGIT):
            kinds, end = kinds | chars[end], end + 1
        if end == at:
            if chars[at] & HAN:
                shingle, width = _step(shingle, _HAN_BITS, chars[at], least), width + 3
            # So that a changed name spoils nothing of the next clause.
            shingle, end = _NOTHING if chars[at] & STOP else shingle, end + 1
        elif _goes_on_as_link(chars, end):
            while chars[end] & CODE < 128 and not chars[end] & SPACE:
                end += 1
            for char in chars[at:end]:
                links = extend(links, char)
            shingle = _step(shingle, _LETTER_BITS, _SLASH, least)
        elif kinds & DIGIT:
            shingle = _step(shingle, _LETTER_BITS, ZERO, least)
        else:
            for letter in range(at, end):
                shingle = _step(shingle, _LETTER_BITS, chars[letter], least)
            width += end - at
        at = end
    return width, links


@kernel
def _sketch_all(
    folding: Folding,
    data: bytes,
    lengths: Array,
    chars: Array,
    least: Array,
    sketches: Array,
    identities: Array,
) -> int:
    """Returns the size of the last text, which is left in `chars`."""
    at = size = 0
    for text in range(lengths.size):
        at, size = fold(folding, data, at, lengths[text], chars)
        size = unmask(folding, chars, size)
        identity = SEED
        for char in chars[:size]:
            identity = extend(identity, char) if char & IN_WORD else identity
        identities[text] = identity
        least[:] = 0xFFFFFFFF
        width, links = _sketch(chars[:size], least)
        if width < _NARROWEST:
            least[:] = 0xFFFFFFFF
            _add(identity if links == SEED else links, least)
        for cell in range(CELLS):
            # The high bits of a minimum are mostly zero.
            sketches[text, cell] = least[cell] & 0xFFFF
    return size
