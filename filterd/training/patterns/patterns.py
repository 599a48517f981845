"""Patterns as arrays, the convergence filter, and their layout for the scorer."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from filterd.model.expansion import MOST_PATTERNS_A_WORD, Expansion
from filterd.text.arrays import Array
from filterd.text.perfect import build_table, keys_of

NO_WORD = -1


class Patterns(NamedTuple):
    lefts: Array  # a row of words for each pattern, padded with NO_WORD
    rights: Array
    kinds: Array
    strengths: Array  # confidence or degree
    left_counts: Array  # the messages of each class that have the left side

    def where(self, kept: Array) -> Self:
        return type(self)(*(field[kept] for field in self))


def no_patterns(longest_left: int, classes: int) -> Patterns:
    nothing = np.empty(0, np.int32)
    lefts = np.empty((0, longest_left), np.int32)
    return Patterns(lefts, nothing, nothing, np.empty(0), np.empty((0, classes)))


def joined(parts: Sequence[Patterns]) -> Patterns:
    return Patterns(*map(np.concatenate, zip(*parts, strict=True)))


def _leaning(counts: Array, least: float) -> Array:
    """The class that a side favours by `(p₁ - p₂) / p₁ ≥ least`, or -1."""
    second, first = np.sort(counts, axis=1)[:, -2:].T
    clear = (first > second) & (first - second >= least * first - 1e-9)
    return np.where(clear, counts.argmax(axis=1), -1)


def convergent(patterns: Patterns, word_counts: Array, least: float, min_evidence: int) -> Array:
    """Which patterns favour one class on both sides.

    A left side in fewer than `min_evidence` labelled messages is not tested. It would pass or fail
    on the labels of the very messages that it then expands, and leak them into the features.
    """
    right = _leaning(word_counts, least)[patterns.rights]
    untested = patterns.left_counts.sum(axis=1) < min_evidence
    return (right >= 0) & (untested | (_leaning(patterns.left_counts, least) == right))  # type: ignore[no-any-return]


def _ranks(groups: Array) -> Array:
    """Each item's position within its run of equal, ascending values."""
    return np.arange(groups.size) - groups.searchsorted(groups)


def compile_expansion(
    words: Sequence[str],
    selected: Array,
    patterns: Patterns,
    alpha: float,
    ceiling: float,
    most: int = MOST_PATTERNS_A_WORD,
) -> tuple[Expansion, list[str]]:
    """The scorer's form of the patterns, and the words that it numbers."""
    is_selected = np.zeros(len(words) + 1, bool)
    is_selected[selected] = is_selected[NO_WORD] = True
    rows, columns = np.nonzero(~is_selected[patterns.lefts])
    voters = patterns.lefts[rows, columns]
    # A word keeps its shortest, then its strongest patterns.
    lengths = (patterns.lefts != NO_WORD).sum(axis=1)
    order = np.lexsort((patterns.rights[rows], -patterns.strengths[rows], lengths[rows], voters))
    order = order[_ranks(voters[order]) < most]
    patterns, voters, columns = patterns.where(rows[order]), voters[order], columns[order]

    unselected = np.setdiff1d(patterns.lefts, np.append(selected, NO_WORD)).tolist()
    used = np.array([*selected, *sorted(unselected, key=words.__getitem__)], int)
    numbers = np.zeros(len(words) + 1, np.uint32)
    numbers[used] = np.arange(1, used.size + 1)
    lefts = np.where(patterns.lefts == NO_WORD, voters[:, None], patterns.lefts)
    rest = np.arange(lefts.shape[1]) != columns[:, None]
    others = numbers[lefts[rest].reshape(len(lefts), lefts.shape[1] - 1)]
    voters, rights = numbers[voters], numbers[patterns.rights]
    order = np.lexsort((rights, voters))

    spellings = [words[word] for word in used.tolist()]
    expansion = Expansion(
        vocabulary=build_table(keys_of(spellings), numbers[used]),
        terms=selected.size,
        starts=voters[order].searchsorted(np.arange(used.size + 2)).astype(np.uint32),
        rights=rights[order],
        others=others[order],
        kinds=patterns.kinds[order].astype(np.uint16),
        alpha=float(alpha),
        ceiling=float(ceiling),
    )
    return expansion, spellings
