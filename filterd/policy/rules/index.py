"""From the hash of an entry to the rules that list it.

A set of rules is a row of bits, so that a message meets all the rules in one pass.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from filterd.errors import FilterdError
from filterd.text.arrays import Array
from filterd.text.compiled import inline
from filterd.text.perfect import build_table
from filterd.text.table import VALUE, Table, look_up

# One condition's entries, by the number of the rule that has them.
Listed = Mapping[int, Sequence[str]]


class BadEntry(Exception):
    def __init__(self, rule: int, entry: str, problem: str) -> None:
        super().__init__(f"{entry[:80]!r} {problem}")
        self.rule = rule


class Index(NamedTuple):
    table: Table  # to a row of `sets`
    sets: Array


def row_of(rules: Sequence[int], count: int) -> Array:
    return np.packbits(np.isin(np.arange(count), rules), bitorder="little")


def build_index(keys_by_rule: Mapping[int, Array], count: int) -> Index:
    """`count` is the number of rules in all."""
    own = [np.unique_counts(keys).values for keys in keys_by_rule.values()]
    rules = np.repeat(list(keys_by_rule), [keys.size for keys in own])
    keys, first, inverse, uses = np.unique_all(np.concatenate(own))
    # Row 0 is empty. Then each rule has a row, and so has each entry that several rules share.
    shared = uses > 1
    rows = np.where(shared, count + shared.cumsum(), rules[first] + 1)
    if rows.size and rows.max() > VALUE:
        raise FilterdError("The rules share too many entries.")
    sets = np.zeros((1 + count + shared.sum(), (count + 7) // 8), np.uint8)
    np.bitwise_or.at(sets, (rows[inverse], rules >> 3), (1 << (rules & 7)).astype(np.uint8))
    return Index(build_table(keys, rows), sets)


@inline
def mark(index: Index, key: np.uint64, met: Array) -> None:
    """Add the rules that list the key to the set `met`."""
    row = look_up(index.table, key)
    if row:
        for column in range(met.size):
            met[column] |= index.sets[row, column]
