"""A share of messages, with its uncertainty."""

import msgspec

from filterd.text.arrays import Array
from filterd.training.selection import wilson


class Rate(msgspec.Struct, frozen=True):
    count: int
    of: int
    rate: float
    low: float  # of the 95% interval
    high: float


def rate_of(count: int, of: int) -> Rate:
    low, high = map(float, wilson(count, of))
    # At either end the formula is out by a rounding error.
    return Rate(count, of, count / of, low if count else 0.0, high if count < of else 1.0)


def share_of(hits: Array) -> Rate | None:
    """None where there is nothing to count."""
    return rate_of(int(hits.sum()), hits.size) if hits.size else None
