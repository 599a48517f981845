"""Cross-validation: choosing a plan, and calibrating on scores of texts that a fit never saw."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.special import expit, log_expit

from filterd.model.head import Head
from filterd.model.model import DEFAULT_BLOCK_FROM, Card, Model
from filterd.model.scorer import Scorer
from filterd.progress import Progress
from filterd.text.arrays import Array
from filterd.training.folds import Fold
from filterd.training.learner import Fit, Learner, Plan
from filterd.training.sigmoid import fit_sigmoid

# Each fit in progress holds its own term values, so memory grows with this.
_THREADS = 2
_TOLLS = (0.05, 0.5, 1.0, 1.5, 2.5, 4.0)
_WINDOW_SHARE = 0.001


def _area(margins: Array, positive: Array) -> float:
    """The chance that a positive has a greater margin than a negative."""
    others = np.sort(margins[~positive])
    beaten = sum(others.searchsorted(margins[positive], side).sum() for side in ("left", "right"))
    return float(beaten / max(2 * others.size * positive.sum(), 1))


class Trial:
    """A plan's fits, one for each fold, and the margins of the rows that they held out."""

    def __init__(self, learner: Learner, folds: list[Fold], plan: Plan, progress: Progress) -> None:
        self.plan, self._learner, self._folds = plan, learner, folds
        self._fits: list[Fit] = []
        progress("Cross-validating", 0, len(folds))
        with ThreadPoolExecutor(_THREADS) as pool:
            for fit in pool.map(lambda fold: learner.fit(fold, plan), folds):
                self._fits.append(fit)
                progress("Cross-validating", len(self._fits), len(folds))
        self.rows, kind_rows = map(np.concatenate, zip(*folds, strict=True))
        self._spam, self._kinds = learner.lessons.spam[self.rows], learner.lessons.kinds[kind_rows]
        self._spam_margins = np.concatenate([fit.spam_margins for fit in self._fits])
        self._kind_margins = np.concatenate([fit.kind_margins for fit in self._fits])

    def sigmoid(self) -> tuple[float, float]:
        return fit_sigmoid(self._spam_margins[:, 0], self._spam == 1)

    def loss(self) -> float:
        """Errors of kind where kinds steer the selection, else the decision's log loss."""
        if self.plan.gamma is not None and self._kind_margins.shape[1] > 1:
            return float((self._kind_margins.argmax(axis=1) != self._kinds).sum())
        if self._learner.options.kinds_only:
            return 0.0
        slope, offset = self.sigmoid()
        odds = slope * self._spam_margins[:, 0] + offset
        return float(-log_expit(np.where(self._spam, odds, -odds)).sum())

    def area_under_curve(self) -> float:
        """Of the decision; or the mean over kinds, in a model that only names them."""
        if not self._learner.options.kinds_only:
            return _area(self._spam_margins[:, 0], self._spam == 1)
        columns = enumerate(self._kind_margins.T)
        return float(np.mean([_area(margins, self._kinds == kind) for kind, margins in columns]))

    def calibrate(self, scorer: Scorer) -> Scorer:
        scorer = scorer._replace(
            spam=self._calibrated(scorer.spam, self._spam_margins, 1 - self._spam),
            kinds=self._calibrated(scorer.kinds, self._kind_margins, self._kinds),
        )
        return self._with_least_toll(scorer) if scorer.spam.biases.size else scorer

    def _calibrated(self, head: Head, margins: Array, columns: Array) -> Head:
        short_by = self._learner.options.target_margin
        lines = [
            fit_sigmoid(margins[:, column], columns == column, short_by)
            for column in range(head.biases.size)
        ]
        slopes, offsets = np.reshape(lines, (-1, 2)).T.copy()
        return head._replace(slopes=np.maximum(slopes, 1e-6), offsets=offsets)

    def _with_least_toll(self, scorer: Scorer) -> Scorer:
        """Windows catch padded spam, but may block hardly any ham that would pass whole."""
        ham = self._spam == 0
        odds = scorer.spam.slopes[0] * self._spam_margins[ham, 0] + scorer.spam.offsets[0]
        tolerated = (expit(odds) >= DEFAULT_BLOCK_FROM).sum() + _WINDOW_SHARE * ham.sum()
        for toll in _TOLLS:
            scorer = scorer._replace(windowing=scorer.windowing._replace(toll=toll))
            if (self.scores(scorer)[ham] >= DEFAULT_BLOCK_FROM).sum() <= tolerated:
                break
        return scorer

    def scores(self, calibrated: Scorer) -> Array:
        """For `rows`, as in service, where a long text's worst window counts."""
        line = calibrated.spam
        scores = []
        for fit, (rows, _) in zip(self._fits, self._folds, strict=True):
            spam = fit.scorer.spam._replace(slopes=line.slopes, offsets=line.offsets)
            model = Model(fit.scorer._replace(spam=spam, windowing=calibrated.windowing), Card())
            scores.append(model.score([self._learner.lessons.texts[row] for row in rows]))
        return np.concatenate(scores)
