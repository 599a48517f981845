"""A read-only map from a string's hash to 24 bits, with no branch in a look-up.

It is a perfect hash: a key's bucket has a pilot, chosen when the table is built, that sends the
key to an entry of its own. An entry is the key's top 40 bits and then the value.
"""

from typing import NamedTuple

import numpy as np

from filterd.text.arrays import U16, U64
from filterd.text.chars import CODE
from filterd.text.compiled import inline

VALUE_BITS = np.uint64(24)
VALUE = np.uint64((1 << 24) - 1)
SEED = np.uint64(0x243F6A8885A308D3)
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


class Table(NamedTuple):
    pilots: U16
    entries: U64


@inline
def mix(key: np.uint64, more: int | np.uint64) -> np.uint64:
    key = (key ^ np.uint64(more)) * MULTIPLIER
    return key ^ (key >> _HALF)


@inline
def extend(key: np.uint64, char: int) -> np.uint64:
    """The key of a string one character longer. The empty string's is SEED."""
    return mix(key, char & CODE)


@inline
def scaled(key: np.uint64, size: int) -> np.uint64:
    return ((key >> _HALF) * np.uint64(size)) >> _HALF


@inline
def place(key: np.uint64, pilot: int, size: int) -> np.uint64:
    return scaled((key ^ np.uint64(pilot) * SEED) * MULTIPLIER, size)


@inline
def look_up(table: Table, key: np.uint64) -> int:
    """The key's value, or 0."""
    pilot = table.pilots[scaled(key, table.pilots.size)]
    found = table.entries[place(key, pilot, table.entries.size)] ^ (key & ~VALUE)
    return np.int64(found) if found <= VALUE else 0  # type: ignore[return-value]
