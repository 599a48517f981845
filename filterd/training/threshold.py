"""The block threshold that keeps false blocks under a rate."""

import math

import numpy as np
from scipy.stats import binom

from filterd.text.arrays import Array

_CONFIDENCE = 0.95
# Below this a message is likelier ham than spam, whatever rate would be tolerated.
_LOWEST = 0.5


def threshold_for(ham_scores: Array, rate: float) -> tuple[float, str | None]:
    """The lowest threshold that held-out ham shows, with 95% confidence, to block at most `rate`.

    With too little ham to show that, it is just above all of it, and there is a warning.
    """
    size = ham_scores.size
    tolerated = int((binom.cdf(np.arange(size), size, rate) <= 1 - _CONFIDENCE).sum()) - 1
    worst_passed = np.sort(ham_scores)[::-1][max(tolerated, 0)]
    threshold = float(np.clip(np.nextafter(worst_passed, 2), _LOWEST, 1))
    if tolerated >= 0:
        return threshold, None
    needed = math.ceil(math.log(1 - _CONFIDENCE) / math.log1p(-rate))
    shown = 1 - (1 - _CONFIDENCE) ** (1 / size)
    return threshold, (
        f"too little ham to support a false-block rate of {rate:g}: that needs {needed:,} messages,"
        f" and {size:,} support only {shown:.2g}. The threshold is above every one of them"
    )
