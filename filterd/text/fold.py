"""UTF-8 to folded characters: one form for all the ways in which a character can be written."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from filterd.text.arrays import U32, Array, U32Rows
from filterd.text.chars import BLANK, CODE, SEVERAL, SPACE, WIDE
from filterd.text.compiled import inline, stage
from filterd.text.limits import MAX_TEXT_BYTES
from filterd.text.table import Table


class Folding(NamedTuple):
    chars: U32  # by code point; 0 drops the character, as does the table's end
    several: U32Rows  # rows of characters that one folds to, padded with 0
    splits: Table  # two halves, to the code point of the whole


class Batch(NamedTuple):
    """Texts end to end. One join and one encode cost far less than an encode for each."""

    data: bytes
    lengths: Array  # in code points


def batch_of(texts: Sequence[str]) -> Batch:
    data = "".join(texts).encode("utf-8", "surrogatepass")
    return Batch(data, np.fromiter(map(len, texts), np.int64, len(texts)))


@inline
def _decode(data: bytes, at: int) -> tuple[int, int]:
    """The code point at an offset, and the next offset. Any bytes give some answer."""
    lead = data[at] + 0
    if lead < 0x80:
        return lead, at + 1
    size = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    if at + size > len(data):
        return 0, len(data)
    code = (lead & (0x7F >> size)) << 6 | data[at + 1] & 0x3F
    if size > 2:
        code = code << 6 | data[at + 2] & 0x3F
    if size > 3:
        code = code << 6 | data[at + 3] & 0x3F
    return code, at + size


@inline
def _append(chars: Array, size: int, char: int) -> int:
    previous = chars[size - 1]
    repeated = previous & char & SPACE
    chars[size - 1] = previous | (WIDE if repeated else 0)
    chars[size] = char
    return size + (char != 0 and not repeated)


@stage
def fold(folding: Folding, data: bytes, at: int, length: int, chars: Array) -> tuple[int, int]:
    """Fold `length` code points into `chars`, with a space at each end.

    Returns the offset of the next text and the number of characters, 0 for a text that is too long.
    """
    start, size = at, 1
    chars[0] = BLANK
    for _ in range(length):
        if at >= len(data):
            break
        code, at = _decode(data, at)
        if code >= folding.chars.size or size + 8 > chars.size:
            continue
        char = folding.chars[code]
        if char & SEVERAL:
            for column in range(folding.several.shape[1]):
                size = _append(chars, size, folding.several[char & CODE, column])
        else:
            size = _append(chars, size, char)
    size = _append(chars, size, BLANK)
    return at, size if at - start <= MAX_TEXT_BYTES else 0
