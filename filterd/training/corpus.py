"""Training texts, read once by the code that serves them."""

import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from filterd.model.expansion import Ballot, Expansion, expand, new_ballot
from filterd.progress import Progress
from filterd.text.arrays import Array
from filterd.text.chars import HAN, LETTER
from filterd.text.compiled import kernel, stage
from filterd.text.features import MOST_FEATURES
from filterd.text.fold import batch_of
from filterd.text.reader import Page, Reader, new_page, read_chars, read_features
from filterd.text.table import SEED, extend

_TEXTS_AT_ONCE = 8192
# About as many as there is room for the features of. What is not read must be encoded again.
_CHARS_AT_ONCE = MOST_FEATURES // 2
_TEMPLATE_WIDTH = 24


class Ragged(NamedTuple):
    """Row i is `items[starts[i]:starts[i + 1]]`."""

    starts: Array
    items: Array


class Corpus(NamedTuple):
    slots: Ragged
    keys: Ragged  # of the words, in order
    templates: Array  # a hash of the opening letters, which near-copies share


@stage
def _template(chars: Array) -> np.uint64:
    key, width = SEED, 0
    for at in range(chars.size):
        if chars[at] & (HAN | LETTER) and width < _TEMPLATE_WIDTH:
            key = extend(key, chars[at])
            width += 1 + (chars[at] & HAN != 0)
    return key


@stage
def _append_row(ragged: Ragged, row: int, items: Array) -> None:
    for index in range(items.size):
        ragged.items[ragged.starts[row] + index] = items[index]
    ragged.starts[row + 1] = ragged.starts[row] + items.size


@kernel
def _read_some(reader: Reader, data: bytes, lengths: Array, page: Page, out: Corpus) -> int:
    """Read until `out` may be full. Returns how many texts that was."""
    at = 0
    for text in range(lengths.size):
        if max(out.slots.starts[text], out.keys.starts[text]) > out.keys.items.size - MOST_FEATURES:
            return text
        at, size = read_chars(reader, data, at, lengths[text], page)
        words, features = read_features(reader, page.chars[:size], page)
        _append_row(out.slots, text, page.features.slots[:features])
        _append_row(out.keys, text, page.words.keys[:words])
        out.templates[text] = _template(page.chars[:size])
    return lengths.size


def read_corpus(reader: Reader, texts: Sequence[str], progress: Progress) -> Corpus:
    page = new_page()
    out = Corpus(
        Ragged(np.zeros(_TEXTS_AT_ONCE + 1, np.int64), np.empty(4 * MOST_FEATURES, np.uint32)),
        Ragged(np.zeros(_TEXTS_AT_ONCE + 1, np.int64), np.empty(4 * MOST_FEATURES, np.uint64)),
        np.empty(_TEXTS_AT_ONCE, np.uint64),
    )
    # These grow in place, where joining chunks would need twice the memory.
    items = array.array("I"), array.array("Q")
    starts = np.zeros((2, len(texts) + 1), np.int64)
    templates = np.empty(len(texts), np.uint64)
    done, offsets = 0, np.cumsum([0, *map(len, texts)])
    while done < len(texts):
        progress("Reading features", done, len(texts))
        end = min(done + _TEXTS_AT_ONCE, offsets.searchsorted(offsets[done] + _CHARS_AT_ONCE))
        read = _read_some(reader, *batch_of(texts[done:end]), page, out)
        for ragged, kept, row in zip((out.slots, out.keys), items, starts, strict=True):
            row[done : done + read + 1] = ragged.starts[: read + 1] + len(kept)
            kept.frombytes(ragged.items[: ragged.starts[read]].tobytes())
        templates[done : done + read] = out.templates[:read]
        done += read
    slots, keys = np.frombuffer(items[0], np.uint32), np.frombuffer(items[1], np.uint64)
    return Corpus(Ragged(starts[0], slots), Ragged(starts[1], keys), templates)


@kernel
def _expand_all(
    expansion: Expansion, keys: Ragged, ballot: Ballot, terms: Ragged, totals: Ragged
) -> int:
    """Returns how many values there are, having written them only if they fit."""
    size = 0
    for text in range(keys.starts.size - 1):
        _, count = expand(expansion, keys.items[keys.starts[text] : keys.starts[text + 1]], ballot)
        size += count
        if size <= terms.items.size:
            _append_row(terms, text, ballot.terms[:count])
            _append_row(totals, text, ballot.totals[:count])
    return size


def expand_corpus(expansion: Expansion, corpus: Corpus) -> csr_array:
    """Each text's value for each term."""
    ballot, room = new_ballot(expansion), corpus.keys.items.size
    starts = np.zeros(corpus.keys.starts.size, np.int64)
    while True:
        terms, totals = np.empty(room, np.int32), np.empty(room, np.float32)
        size = _expand_all(
            expansion, corpus.keys, ballot, Ragged(starts, terms), Ragged(starts, totals)
        )
        if size <= room:
            shape = starts.size - 1, expansion.terms + 1
            return csr_array((totals[:size], terms[:size], starts.astype(np.int32)), shape=shape)
        room = size
