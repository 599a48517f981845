"""How many messages each address has in a window, in a table of a fixed size.

Whatever is forgotten is a count, so a full table can miss a flood but never invents one.
"""

import secrets
import threading
from collections.abc import Sequence

import numpy as np

from filterd.policy.rules.addresses import LONGEST, spell
from filterd.text.arrays import Array
from filterd.text.compiled import inline, kernel, stage
from filterd.text.fold import Folding
from filterd.text.perfect import code_points
from filterd.text.table import mix

_BUCKETS, _SEATS = 1 << 17, 8
_TICKS = 1 << 16  # in a window
_WINDOWS = 1 << 31  # after which their numbers come round again
_PLUS = ord("+")
# An address has a seat for each numbered window, so records may come in any order.
_SEAT = np.dtype(
    [
        ("tag", np.uint32),
        ("window", np.int32),
        ("count", np.int32),
        ("first", np.uint16),
        ("last", np.uint16),
    ]
)


class Limit:
    """Thread-safe. Takes 16 MiB."""

    def __init__(self, folding: Folding, most: int, seconds: float) -> None:
        self._folding = folding
        self._most = most
        self._seconds = seconds
        self._table = np.zeros((_BUCKETS, _SEATS), _SEAT)
        self._spelt = np.empty(LONGEST, np.uint32)
        # So that nobody can choose a name that shares another's count.
        self._salt = np.uint64(secrets.randbits(64))
        self._lock = threading.Lock()

    def exceeded(self, addresses: Sequence[str], times: Array, weights: Array) -> Array:
        """Add each weight to its address's count, and say whether that is now over the limit."""
        counts = np.zeros(len(addresses), np.int64)
        moments = (times / self._seconds % _WINDOWS * _TICKS).astype(np.int64)
        spelling = (self._folding, *code_points(addresses), self._spelt, self._salt)
        with self._lock:
            _count_all(self._table, *spelling, moments, weights, counts)
        return counts > self._most


@inline
def _find(bucket: Array, tag: int, window: int) -> int:
    for seat in range(_SEATS):
        if bucket[seat].tag == tag and bucket[seat].window == window and bucket[seat].count:
            return seat
    return -1


@inline
def _least_missed(bucket: Array, window: int) -> int:
    """A seat from another time; or else with the lowest count, so that a flood keeps its own."""
    chosen, least = 0, (1 << 62, 0, 0)
    for seat in range(_SEATS):
        age = window - bucket[seat].window
        worth = (bucket[seat].count * (abs(age) <= 1), -abs(age), bucket[seat].last + 0)
        if worth < least:
            chosen, least = seat, worth
    return chosen


@stage
def _count(bucket: Array, tag: int, moment: int, weight: int) -> int:
    """How many messages are certain to lie within one window's length, this one among them."""
    window, tick = np.int32(moment // _TICKS), moment % _TICKS
    seat = _find(bucket, tag, window)  # type: ignore[arg-type]
    if seat < 0:
        seat = _least_missed(bucket, window)  # type: ignore[arg-type]
        fresh = bucket[seat]
        fresh.tag, fresh.window, fresh.count, fresh.first, fresh.last = tag, window, 0, tick, tick
    own = bucket[seat]
    own.count = min(own.count + weight, 2**31 - 1)
    own.first, own.last = min(own.first, tick), max(own.last, tick)
    before = _find(bucket, tag, window - 1)  # type: ignore[arg-type]
    # A burst that began late in the window before is still one burst.
    if before >= 0 and bucket[before].first > own.last:
        return own.count + bucket[before].count  # type: ignore[no-any-return]
    return own.count + 0  # type: ignore[no-any-return]


@kernel
def _count_all(
    table: Array,
    folding: Folding,
    codes: Array,
    ends: Array,
    spelt: Array,
    salt: np.uint64,
    moments: Array,
    weights: Array,
    counts: Array,
) -> None:
    start = 0
    for row in range(ends.size):
        size, number = spell(folding, codes[start : ends[row]], spelt)
        start, key = ends[row], salt
        # SMPP writes an international number with no plus.
        for code in spelt[int(number and spelt[0] == _PLUS) : size]:
            key = mix(key, code)
        if size:
            bucket = table[np.int64(key & np.uint64(_BUCKETS - 1))]
            tag = np.uint32(key >> np.uint64(32))
            counts[row] = _count(bucket, tag, moments[row], weights[row])  # type: ignore[arg-type]
