"""Hypernym patterns: words that a lexicon puts above or below a selected word."""

import threading
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from filterd.model.expansion import PATTERN_KINDS
from filterd.text.arrays import Array
from filterd.training.corpus import Ragged
from filterd.training.lexicon.inflection import lemmas
from filterd.training.lexicon.lexicon import Lexicon
from filterd.training.options import Options
from filterd.training.patterns.patterns import NO_WORD, Patterns
from filterd.training.tables.dictionary import word_counts
from filterd.training.vocabulary import stop_words

# No message vouches for a pair that training never saw, so the lexicon must be surer of it.
_UNSEEN_DEGREE = 0.75


def _pair(a: Array, b: Array) -> Array:
    return np.minimum(a, b).astype(np.int64) << 32 | np.maximum(a, b)  # type: ignore[no-any-return]


def near_pairs(sequences: Ragged, distance: int) -> Array:
    """The pairs of words that are fewer than `distance` positions apart in some message."""
    words = sequences.items
    messages = np.repeat(np.arange(sequences.starts.size - 1), np.diff(sequences.starts))
    pairs = np.empty(0, np.int64)
    for gap in range(1, distance):
        near = (messages[gap:] == messages[:-gap]) & (words[gap:] >= 0) & (words[:-gap] >= 0)
        pairs = np.sort(np.append(pairs, _pair(words[gap:][near], words[:-gap][near])))
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    return pairs


class Hypernyms:
    """Asks the lexicons about each selected word once. Threads may share it."""

    def __init__(
        self, lexicons: Sequence[Lexicon], words: list[str], sequences: Ragged, options: Options
    ) -> None:
        self.words = list(words)  # the vocabulary, then the lexicons' words as they come up
        self._lexicons, self._options, self._known = lexicons, options, len(words)
        self._near = near_pairs(sequences, options.distance)
        self._numbers: defaultdict[str, list[int]] = defaultdict(list)
        for number, word in enumerate(words):
            for form in {word, *(lemma for lemma, _ in lemmas(word) if word.isascii())}:
                self._numbers[form].append(number)
        self._spelt = {word: number for number, word in enumerate(words)}
        self._stopped = stop_words()
        self._asked: set[int] = set()
        self._found = np.empty((0, 3))
        self._lock = threading.Lock()

    def _can_occur(self, word: str) -> bool:
        """Whether the segmenter can ever give this word."""
        latin = word.isascii() and word.isalpha()
        return word not in self._stopped and (latin or word in word_counts()[0])

    def _ask(self, selected: Array) -> None:
        new = set(selected.tolist()) - self._asked
        self._asked |= new
        found = []
        for lexicon in self._lexicons:
            asked = [self.words[number] for number in new]
            for left, right, degree in lexicon.related(asked, self._options.min_degree):
                reaches = self._options.unseen_words and degree >= _UNSEEN_DEGREE
                if reaches and left not in self._spelt and self._can_occur(left):
                    self._spelt[left] = len(self.words)
                    self._numbers[left].append(len(self.words))
                    self.words.append(left)
                found += [(n, self._spelt[right], degree) for n in self._numbers.get(left, ())]
        self._found = np.concatenate([self._found, np.reshape(found, (-1, 3))])

    def patterns(self, selected: Array, word_counts: Array) -> Patterns:
        with self._lock:
            self._ask(selected)
            found = self._found
        left, right, degree = (
            found[:, 0].astype(np.int32),
            found[:, 1].astype(np.int32),
            found[:, 2],
        )
        counts = np.vstack([word_counts, np.zeros(word_counts.shape[1])])[
            np.minimum(left, self._known)
        ]
        pairs = _pair(left, right)
        vouched = np.append(self._near, -1)[self._near.searchsorted(pairs)] == pairs
        unseen = (counts.sum(axis=1) == 0) & (degree >= _UNSEEN_DEGREE) & self._options.unseen_words
        lefts = np.full((left.size, self._options.longest_left), NO_WORD, np.int32)
        lefts[:, 0] = left
        kinds = np.full(left.size, PATTERN_KINDS.index("hypernym"))
        kept = (vouched | unseen) & np.isin(right, selected)
        return Patterns(lefts, right, kinds, degree, counts).where(kept)
