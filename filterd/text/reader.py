"""The way from bytes to words and features, which training and serving share."""

from typing import NamedTuple

import numpy as np

from filterd.text.arrays import Array
from filterd.text.chars import CODE
from filterd.text.compiled import inline, kernel, stage
from filterd.text.features import Features, Sounds, new_features, surface
from filterd.text.fold import Folding, batch_of, fold
from filterd.text.limits import MAX_CHARS
from filterd.text.unmask import unmask
from filterd.text.words import Dictionary, Lattice, Words, cut, new_lattice, new_words


class Reader(NamedTuple):
    folding: Folding
    dictionary: Dictionary
    sounds: Sounds
    bits: int  # of a feature's slot; 0 for a model of words alone


class Page(NamedTuple):
    """Scratch space for the text being read. Memory that no text reaches is never touched."""

    chars: Array
    lattice: Lattice
    words: Words
    features: Features


def new_page() -> Page:
    return Page(np.empty(MAX_CHARS, np.uint32), new_lattice(), new_words(), new_features())


@stage
def read_chars(reader: Reader, data: bytes, at: int, length: int, page: Page) -> tuple[int, int]:
    """The next text's offset, and this one's size in `page.chars`: 0 if it is too long."""
    at, size = fold(reader.folding, data, at, length, page.chars)
    return at, unmask(reader.folding, page.chars, size)


@inline
def read_features(reader: Reader, chars: Array, page: Page) -> tuple[int, int]:
    """How many words and how many features the characters left on the page."""
    words = cut(reader.dictionary, chars, page.lattice, page.words)
    if not reader.bits:
        return words, 0
    return words, surface(reader.sounds, reader.bits, chars, page.words, words, page.features)


def text_of(chars: Array) -> str:
    return "".join(map(chr, (chars & CODE).tolist()))


@kernel
def _read_words(reader: Reader, data: bytes, length: int, page: Page) -> tuple[int, int]:
    _, size = read_chars(reader, data, 0, length, page)
    return size, cut(reader.dictionary, page.chars[:size], page.lattice, page.words)


def read_words(reader: Reader, text: str, page: Page) -> tuple[str, list[str]]:
    """One text as it is folded, and its words."""
    size, count = _read_words(reader, batch_of([text]).data, len(text), page)
    folded = text_of(page.chars[:size])
    spans = zip(page.words.starts[:count].tolist(), page.words.ends[:count].tolist(), strict=True)
    return folded.strip(), [folded[start:end] for start, end in spans]
