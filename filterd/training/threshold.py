"""The block threshold that keeps false blocks under a rate."""

import numpy as np
from scipy.stats import binom

from filterd.model.model import DEFAULT_BLOCK_FROM
from filterd.text.arrays import Array

_CONFIDENCE = 0.95
# Below this a message is likelier ham than spam, whatever rate would be tolerated.
_LOWEST = 0.5


def threshold_for(ham_scores: Array, rate: float) -> tuple[float, str | None]:
    """The lowest threshold that held-out ham shows, with 95% confidence, to block at most `rate`.

    With too little ham to show that, it is above all of it and no laxer than the default, and
    there is a warning.
    """
    size = ham_scores.size
    tolerated = int((binom.cdf(np.arange(size), size, rate) <= 1 - _CONFIDENCE).sum()) - 1
    worst_passed = np.sort(ham_scores)[::-1][max(tolerated, 0)]
    if worst_passed >= 1:
        return 1.0, (
            f"no threshold supports a false-block rate of {rate:g}, as held-out ham scores 1:"
            f" {(ham_scores >= 1).sum():,} of {size:,}. Check those labels"
        )
    threshold = max(float(np.nextafter(worst_passed, 1)), _LOWEST)
    if tolerated >= 0:
        return threshold, None
    needed = np.ceil(np.log(1 - _CONFIDENCE) / np.log1p(-max(rate, 1e-18)))
    shown = 1 - (1 - _CONFIDENCE) ** (1 / size)
    return max(threshold, DEFAULT_BLOCK_FROM), (
        f"too little ham to support a false-block rate of {rate:g}:"
        f" that needs {needed:,.0f} messages, and {size:,} support only {shown:.2g}."
        " The threshold is above every one of them"
    )
