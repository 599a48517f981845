"""Building the perfect hash tables of filterd.text.table."""

from collections.abc import Mapping, Sequence

import numpy as np

from filterd.text.arrays import Array
from filterd.text.compiled import kernel
from filterd.text.table import SEED, VALUE, Table, extend, place, scaled

_KEYS_A_BUCKET = 4
_LOAD = 0.9


def code_points(strings: Sequence[str]) -> tuple[Array, Array]:
    """The strings end to end, and where each one ends."""
    codes = np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), np.uint32)
    return codes, np.fromiter(map(len, strings), np.int64, len(strings)).cumsum()


def prefix_keys(codes: Array, ends: Array) -> Array:
    """For each character, the key of its string up to and including it."""
    keys = np.empty(codes.size, np.uint64)
    _hash_prefixes(codes, ends, keys)
    return keys


def keys_of(strings: Sequence[str]) -> Array:
    codes, ends = code_points(strings)
    return prefix_keys(codes, ends)[ends - 1]  # type: ignore[no-any-return]


def table_from(values: Mapping[str, int]) -> Table:
    return build_table(keys_of(list(values)), np.array(list(values.values())))


def build_table(keys: Array, values: Array) -> Table:
    """The keys must be distinct."""
    order = keys.argsort()  # which also gathers each bucket's keys
    keys, values = keys[order], values[order].astype(np.uint64)
    pilots = np.zeros(keys.size // _KEYS_A_BUCKET + 1, np.uint16)
    sizes = np.bincount(scaled.py_func(keys, pilots.size).astype(int), minlength=pilots.size)  # type: ignore[attr-defined]
    table = Table(pilots, np.zeros(int(keys.size / _LOAD) + 16, np.uint64))
    # Large buckets go first, while there is most room.
    buckets = np.argsort(-sizes, kind="stable")
    if not _fill(table, keys, values, np.append(0, sizes.cumsum()), buckets):
        raise ValueError("the keys are not distinct")
    return table


@kernel
def _hash_prefixes(codes: Array, ends: Array, keys: Array) -> None:
    start = 0
    for end in ends:
        key = SEED
        for at in range(start, end):
            keys[at] = key = extend(key, codes[at])
        start = end


@kernel
def _fill(table: Table, keys: Array, values: Array, starts: Array, buckets: Array) -> bool:
    entries = table.entries
    for bucket in buckets:
        first, end = starts[bucket], starts[bucket + 1]
        placed, pilot = first, 0
        while placed < end:
            at = place(keys[placed], pilot, entries.size)
            if not entries[at]:
                entries[at] = keys[placed] & ~VALUE | values[placed]
                placed += 1
                continue
            for undone in range(first, placed):
                entries[place(keys[undone], pilot, entries.size)] = 0
            placed, pilot = first, pilot + 1
            if pilot > 0xFFFF:
                return False
        table.pilots[bucket] = pilot
    return True
