"""Spam caught against ham blocked, at one threshold or at all. Scores come as ham, then spam."""

import math
from typing import NamedTuple

import msgspec
import numpy as np

from filterd.text.arrays import Array
from filterd.training.evaluation.rate import Rate, rate_of, share_of


class AtThreshold(msgspec.Struct, frozen=True):
    threshold: float
    spam_caught: Rate | None
    ham_blocked: Rate | None
    errors: int
    # These need both ham and spam.
    precision: Rate | None = None
    f1: float | None = None
    mcc: float | None = None


class AtBudget(msgspec.Struct, frozen=True):
    most_ham_blocked: float
    spam_caught: Rate
    threshold: float | None  # None if no spam can be caught within the budget
    enough_ham: bool  # whether the budget allows even one message


class Curve(NamedTuple):
    """The shares blocked as the threshold falls, from (0, 0) to (1, 1)."""

    ham: Array
    spam: Array


def at_threshold(ham: Array, spam: Array, threshold: float) -> AtThreshold:
    caught, blocked = share_of(spam >= threshold), share_of(ham >= threshold)
    tp, fp = (rate.count if rate else 0 for rate in (caught, blocked))
    fn, tn = spam.size - tp, ham.size - fp
    if not (caught and blocked):
        return AtThreshold(threshold, caught, blocked, fp + fn)
    spread = math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    return AtThreshold(
        threshold,
        caught,
        blocked,
        errors=fp + fn,
        precision=rate_of(tp, tp + fp) if tp + fp else None,
        f1=2 * tp / (2 * tp + fp + fn),
        mcc=(tp * tn - fp * fn) / spread if spread else 0.0,
    )


def at_budget(ham: Array, spam: Array, one_in: int) -> AtBudget:
    """The most spam that any threshold catches while it blocks at most one ham in `one_in`."""
    allowed = ham.size // one_in
    worst_passed = float(np.sort(ham)[-1 - allowed])
    caught = spam[spam > worst_passed]
    threshold = _roundest(worst_passed, float(caught.min())) if caught.size else None
    return AtBudget(1 / one_in, rate_of(caught.size, spam.size), threshold, allowed > 0)


def _roundest(above: float, up_to: float) -> float:
    """The threshold with the fewest digits, so that it can be copied into a setting as printed."""
    shorter = (round((above + up_to) / 2, digits) for digits in range(1, 17))
    return next((value for value in shorter if above < value <= up_to), up_to)


def curve_of(ham: Array, spam: Array) -> Curve:
    thresholds = np.append(np.inf, np.union1d(ham, spam)[::-1])
    return Curve(*(1 - np.sort(side).searchsorted(thresholds) / side.size for side in (ham, spam)))


def area_under(curve: Curve) -> float:
    return float(np.trapezoid(curve.spam, curve.ham))
