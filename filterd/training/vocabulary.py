"""The words that selection and patterns work with: no stop words, and none below the floor."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from filterd.text.arrays import Array
from filterd.text.reader import Reader, new_page, read_words
from filterd.training.corpus import Corpus, Ragged
from filterd.training.tables.sources import own_rows

_MOST_WORDS = 200_000
# Longer runs of letters are tokens and parts of links, which may identify someone.
_LONGEST_WORD = 20
_MASK_DIGITS = str.maketrans("123456789", "0" * 9)


class Vocabulary(NamedTuple):
    words: list[str]
    sequences: Ragged  # each text's words by number, with -1 for those left out
    occurrences: csr_array  # how often each word is in each text


def stop_words() -> set[str]:
    return {word for row in own_rows("stop-words.txt") for word in row}


def _occurrences(sequences: Ragged, size: int) -> csr_array:
    kept = sequences.items >= 0
    starts = np.append(0, kept.cumsum(dtype=np.int32))[sequences.starts].astype(np.int32)
    words = sequences.items[kept]
    matrix = csr_array((np.ones(words.size, np.float32), words, starts), (starts.size - 1, size))
    matrix.sum_duplicates()
    return matrix


def _numbered(keys: Array) -> tuple[Array, int]:
    distinct = np.unique(keys)
    numbers = np.empty(keys.size, np.int32)
    for start in range(0, keys.size, 1 << 20):
        numbers[start : start + (1 << 20)] = distinct.searchsorted(keys[start : start + (1 << 20)])
    return numbers, distinct.size


def build_vocabulary(
    reader: Reader, texts: Sequence[str], corpus: Corpus, floor: int
) -> Vocabulary:
    starts = corpus.keys.starts
    numbers, size = _numbered(corpus.keys.items)
    frequency = np.bincount(_occurrences(Ragged(starts, numbers), size).indices, minlength=size)
    frequent = np.argsort(-frequency, kind="stable")[: min((frequency >= floor).sum(), _MOST_WORDS)]

    # The kernels keep only hashes, so a word's spelling is read from a text that has it.
    example = np.empty(size, np.int64)
    example[numbers] = np.arange(numbers.size)
    page, spellings = new_page(), dict[int, str]()
    for text in np.unique(starts.searchsorted(example[frequent], side="right") - 1).tolist():
        _, words = read_words(reader, texts[text], page)
        spellings.update(zip(numbers[starts[text] : starts[text + 1]].tolist(), words, strict=True))

    stopped = stop_words()
    kept = sorted(
        (word.translate(_MASK_DIGITS), number)
        for number in frequent.tolist()
        if (word := spellings[number]) not in stopped and len(word) <= _LONGEST_WORD
    )
    renumbered = np.full(size, -1, np.int32)
    renumbered[[number for _, number in kept]] = range(len(kept))
    sequences = Ragged(starts, renumbered[numbers])
    return Vocabulary([word for word, _ in kept], sequences, _occurrences(sequences, len(kept)))
