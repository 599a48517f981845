"""Choosing the words that tell the classes apart."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds
from scipy.special import gammaln, rel_entr

from filterd.text.arrays import Array

_Z = 1.959963984540054  # 95% intervals
_SINGULAR_VECTORS = 20


class Counts(NamedTuple):
    """Messages, for each word (row) and class (column)."""

    a: Array  # with the word, in the class
    b: Array  # with the word, in another class
    c: Array  # without the word, in the class
    d: Array
    n: float
    occurrences: csr_array  # how often each word is in each message
    members: csr_array  # 1 where a message is in a class


def members_of(classes: Array, size: int) -> csr_array:
    """A row for each message, empty where its class is -1."""
    known = np.flatnonzero(classes >= 0)
    return csr_array((np.ones(known.size), (known, classes[known])), shape=(classes.size, size))


def count(occurrences: csr_array, classes: Array, size: int | None = None) -> Counts:
    """Messages of class -1 are left out. `size` is the number of classes, if some may be empty."""
    occurrences, classes = occurrences[classes >= 0], classes[classes >= 0]
    members = members_of(classes, size or classes.max() + 1)
    a = (occurrences.sign().T @ members).toarray()
    b, c = a.sum(axis=1, keepdims=True) - a, members.sum(axis=0) - a
    return Counts(a, b, c, classes.size - a - b - c, classes.size, occurrences, members)


def wilson(successes: Array | float, trials: Array | float) -> tuple[Array, Array]:
    """The 95% interval of a proportion."""
    centre = 2 * successes + _Z**2
    reach = _Z * np.sqrt(_Z**2 + 4 * successes * (1 - successes / np.maximum(trials, 1)))
    return (centre - reach) / (2 * (trials + _Z**2)), (centre + reach) / (2 * (trials + _Z**2))


def _cell(both: Array, row: Array, column: Array, n: float) -> Array:
    """One cell's P(f, c) · log(P(f, c) / (P(f) · P(c)))."""
    return rel_entr(both / n, (both + row) * (both + column) / n**2)  # type: ignore[no-any-return]


def _correlation(t: Counts) -> Array:
    spread = (t.a + t.b) * (t.c + t.d) * (t.a + t.c) * (t.b + t.d)
    return np.sqrt(t.n / np.maximum(spread, 1)) * (t.a * t.d - t.b * t.c)  # type: ignore[no-any-return]


def _bayesian(t: Counts) -> Array:
    cells = sum(gammaln(cell + 1) for cell in (t.a, t.b, t.c, t.d))
    sides = sum(gammaln(side + 2) for side in (t.a + t.b, t.c + t.d, t.a + t.c, t.b + t.d))
    return cells - sides + gammaln(t.n + 4)  # type: ignore[no-any-return]


def _impurity(t: Counts, trials: Array) -> Array:
    lower, upper = wilson(t.a, trials)
    return (wilson(t.a + t.c, t.n)[1] - lower) / (upper - lower)  # type: ignore[no-any-return]


def _tfidf(t: Counts) -> Array:
    return (t.occurrences.T @ t.members).toarray() * np.log(t.n / np.maximum(t.a + t.b, 1))  # type: ignore[no-any-return]


def _loading(t: Counts) -> Array:
    """The length of a word's row of the leading right singular vectors, times their values."""
    matrix = t.occurrences.astype(float)
    if min(matrix.shape) <= _SINGULAR_VECTORS or not matrix.nnz:
        return np.sqrt(matrix.power(2).sum(axis=0))[:, None] + 0 * t.a  # type: ignore[no-any-return]
    _, values, vectors = svds(matrix, _SINGULAR_VECTORS, v0=np.ones(min(matrix.shape)))
    return np.linalg.norm(vectors.T * values, axis=1)[:, None] + 0 * t.a  # type: ignore[no-any-return]


def discrimination(t: Counts) -> Array:
    shares = t.a / np.maximum(t.a + t.c, 1)
    return shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)  # type: ignore[no-any-return]


MEASURES: dict[str, Callable[[Counts], Array]] = {
    "tfidf": _tfidf,
    "mutual-information": lambda t: (
        _cell(t.a, t.b, t.c, t.n)
        + _cell(t.b, t.a, t.d, t.n)
        + _cell(t.c, t.d, t.a, t.n)
        + _cell(t.d, t.c, t.b, t.n)
    ),
    "information-gain": lambda t: _cell(t.a, t.b, t.c, t.n) + _cell(t.c, t.d, t.a, t.n),
    "cross-entropy": lambda t: _cell(t.a, t.b, t.c, t.n),
    "chi2": lambda t: _correlation(t) ** 2,
    "correlation": _correlation,
    "simplified-chi2": lambda t: (t.a * t.d - t.b * t.c) / t.n**2,
    "bayesian": _bayesian,
    "svd": _loading,
    "laplace": lambda t: (t.a + 1) / (t.a + t.b + 2),
    "extended-laplace": lambda t: (t.a + 1) / (t.a + t.b + t.c + 2),
    "difference": lambda t: t.a - t.b,
    "extended-difference": lambda t: t.a - t.b - t.c,
    "impurity": lambda t: _impurity(t, t.a + t.b),
    "extended-impurity": lambda t: _impurity(t, t.a + t.b + t.c),
    "discrimination": discrimination,
}
_LOWER_IS_BETTER = ("impurity", "extended-impurity")


def select(counts: Counts, measure: str, local: bool, size: int, threshold: float | None) -> Array:
    """The words that pass `threshold` if there is one, else the best `size`.

    Globally a word is as good as it is for its best class. Locally each class picks its share.
    """
    sign = -1 if measure in _LOWER_IS_BETTER else 1
    seen = counts.a + counts.b > 0
    merits = np.where(seen, sign * MEASURES[measure](counts), -np.inf)
    if threshold is not None:
        return np.flatnonzero((merits >= sign * threshold).any(axis=1))
    if local:
        # A word is a class's own only if it is commoner there than elsewhere.
        merits[counts.a * counts.d <= counts.b * counts.c] = -np.inf
    else:
        merits = merits.max(axis=1, keepdims=True)
    best = np.argsort(-merits, axis=0, kind="stable")[: -(-size // merits.shape[1])]
    return np.unique(best[np.take_along_axis(merits, best, axis=0) > -np.inf])


def select_in_two_stages(counts: Counts, gamma: float) -> Array:
    """Words frequent overall (α) and in some class (β), and whose discrimination index passes γ.

    α is the frequency floor that made the vocabulary. β is set to leave at most a fifth of it.
    """
    frequency = (counts.a / np.maximum(counts.a + counts.c, 1)).max(axis=1)
    telling = np.flatnonzero(discrimination(counts).max(axis=1) >= gamma)
    return np.sort(
        telling[np.argsort(-frequency[telling], kind="stable")[: -(-frequency.size // 5)]]
    )
