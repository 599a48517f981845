"""Feature expansion: a word that selection threw away votes for selected words in its place."""

from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np

from filterd.text.arrays import U16, U32, Array, U32Rows
from filterd.text.compiled import inline, stage
from filterd.text.limits import MAX_CHARS
from filterd.text.table import Table, look_up

MOST_PATTERNS_A_WORD = 16
PATTERN_KINDS: Final = ("association", "hypernym")
# In place of a pattern, on the vote of a selected word for itself.
ITSELF = -1


class Expansion(NamedTuple):
    """Words are numbered from 1, the selected ones (the terms) first; 0 is any other word.

    A pattern has a row under each unselected word of its left side. A word's rows are sorted by
    their right side.
    """

    vocabulary: Table
    terms: int
    starts: U32  # word w has the rows from starts[w] to starts[w + 1]
    rights: U32
    others: U32Rows  # the rest of the left side, padded with the word itself
    kinds: U16
    alpha: float  # what a selected word counts
    ceiling: float  # the most that a term's votes add up to


class Ballot(NamedTuple):
    """Scratch space. `present` and `values` are all zero between texts."""

    words: Array
    present: Array
    waiting: Array  # the positions of the words that may have patterns
    voters: Array  # for each vote: its word's position, its pattern's row, its term and its amount
    patterns: Array
    choices: Array
    amounts: Array
    values: Array
    terms: Array  # the terms that have votes, and their totals
    totals: Array


def new_ballot(expansion: Expansion) -> Ballot:
    voters, patterns = np.empty((2, MAX_CHARS * MOST_PATTERNS_A_WORD), np.int32)
    values, totals = np.zeros((2, expansion.terms + 1))
    return Ballot(
        words=np.empty(MAX_CHARS, np.uint32),
        present=np.zeros(expansion.starts.size, np.bool_),
        waiting=np.empty(MAX_CHARS, np.uint32),
        voters=voters,
        patterns=patterns,
        choices=np.empty(voters.size, np.uint32),
        amounts=np.empty(voters.size),
        values=values,
        terms=np.empty(expansion.terms + 1, np.uint32),
        totals=totals,
    )


@inline
def _matches(expansion: Expansion, row: int, present: Array) -> bool:
    matches = True
    for column in range(expansion.others.shape[1]):
        matches &= present[expansion.others[row, column]]
    return matches


@inline
def _vote(expansion: Expansion, words: Array, ballot: Ballot) -> int:
    # Which words are terms and which have patterns is unpredictable, so both are listed without
    # a branch.
    votes = waiting = 0
    for position in range(words.size):
        word = words[position]
        ballot.voters[votes], ballot.patterns[votes] = position, ITSELF
        ballot.amounts[votes], ballot.choices[votes] = expansion.alpha, word
        votes += (word > 0) & (word <= expansion.terms)
        ballot.waiting[waiting] = position
        waiting += word > expansion.terms
    for position in ballot.waiting[:waiting]:
        word, first, previous = words[position], votes, 0
        for row in range(expansion.starts[word], expansion.starts[word + 1]):
            right = expansion.rights[row] + 0
            fires = _matches(expansion, row, ballot.present) & (right != previous)
            ballot.voters[votes], ballot.patterns[votes], ballot.choices[votes] = (
                position,
                row,
                right,
            )
            previous = right if fires else previous
            votes += fires
        for vote in range(first, votes):
            ballot.amounts[vote] = 1 / (votes - first)
    return votes


@stage
def expand(expansion: Expansion, keys: Array, ballot: Ballot) -> tuple[int, int]:
    """From the keys of a text's words, fill the ballot. Returns how many votes and terms it has."""
    words = ballot.words[: keys.size]
    for position in range(keys.size):
        words[position] = look_up(expansion.vocabulary, keys[position])
        ballot.present[words[position]] = True
    votes = _vote(expansion, words, ballot)
    for position in range(keys.size):
        ballot.present[words[position]] = False

    count = 0
    for vote in range(votes):
        term = ballot.choices[vote]
        ballot.terms[count] = term
        count += ballot.values[term] == 0
        ballot.values[term] += ballot.amounts[vote]
    for index in range(count):
        ballot.totals[index] = min(ballot.values[ballot.terms[index]], expansion.ceiling)
        ballot.values[ballot.terms[index]] = 0
    return votes, count


def pattern_text(expansion: Expansion, words: Sequence[str], voter: int, row: int) -> str:
    left = dict.fromkeys([voter, *expansion.others[row]])
    return f"{' + '.join(words[word - 1] for word in left)} → {words[expansion.rights[row] - 1]}"
