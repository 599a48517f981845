"""Whether a score of 0.8 is spam eight times in ten."""

import msgspec
import numpy as np

from filterd.text.arrays import Array
from filterd.training.evaluation.rate import Rate, rate_of

_BINS = 10


class Bin(msgspec.Struct, frozen=True):
    mean_score: float
    spam: Rate


class Calibration(msgspec.Struct, frozen=True):
    error: float  # the gap between a bin's mean score and its share of spam, for the mean message
    brier: float
    bins: list[Bin]  # of equal width; empty ones are left out


def calibration_of(scores: Array, spam: Array) -> Calibration:
    places = np.linspace(0, 1, _BINS + 1)[1:-1].searchsorted(scores)
    sizes, expected, found = (np.bincount(places, values) for values in (None, scores, spam))
    return Calibration(
        error=float(np.abs(expected - found).sum() / scores.size),
        brier=float(np.mean((scores - spam) ** 2)),
        bins=[
            Bin(float(expected[at] / sizes[at]), rate_of(int(found[at]), int(sizes[at])))
            for at in np.flatnonzero(sizes)
        ],
    )
