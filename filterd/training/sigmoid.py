"""Platt's sigmoid, from margins to probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from filterd.text.arrays import Array


def fit_sigmoid(margins: Array, positive: Array, target_margin: float = 0.0) -> tuple[float, float]:
    """The slope and offset of the log-odds: the patent's -A and -B.

    The targets stay short of 0 and 1, by `target_margin` at most if that is set, so that a few
    examples that happen to separate do not give certainty.
    """
    positives, negatives = positive.sum(), (~positive).sum()
    high, low = (positives + 1) / (positives + 2), 1 / (negatives + 2)
    if target_margin:
        high, low = max(high, 1 - target_margin), min(low, target_margin)
    targets = np.where(positive, high, low)
    spread = margins.std() or 1.0
    inputs = np.column_stack([margins / spread, np.ones(margins.size)])

    def loss(line: Array) -> tuple[float, Array]:
        odds = inputs @ line
        gradient = (expit(odds) - targets) @ inputs / odds.size
        return np.mean(np.logaddexp(0, odds) - targets * odds), gradient

    slope, offset = minimize(loss, np.zeros(2), jac=True, method="BFGS", options={"gtol": 1e-8}).x
    return float(slope / spread), float(offset)
