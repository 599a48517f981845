"""Dual coordinate descent for the linear SVM and for ridge regression.

This is LIBLINEAR's method. It runs here on the corpus as it lies, where a surface feature is four
bytes and no value, because LIBLINEAR's copy at sixteen would not fit a million messages in memory.
"""

from typing import NamedTuple

import numpy as np

from filterd.text.arrays import Array
from filterd.text.compiled import inline, kernel
from filterd.training.corpus import Ragged

_MOST_EPOCHS = 200
_TOLERANCE = 0.02


class Vectors(NamedTuple):
    """Texts as vectors. A text's surface features all have one value, its factor."""

    slots: Ragged
    factors: Array
    terms: Ragged
    values: Array


class Weights(NamedTuple):
    surface: Array
    terms: Array
    bias: Array  # of one number


class Problem(NamedTuple):
    signs: Array  # ±1
    goals: Array  # the margin that each text should reach
    costs: Array
    priors: Weights  # each weight's variance: a feature scaled by s has s²
    ridge: bool


@inline
def _dot(vectors: Vectors, row: int, weights: Weights, power: int) -> float:
    surface, terms = np.float32(0), 0.0
    for index in range(vectors.slots.starts[row], vectors.slots.starts[row + 1]):
        surface += weights.surface[vectors.slots.items[np.uint64(index)]]
    for index in range(vectors.terms.starts[row], vectors.terms.starts[row + 1]):
        value = vectors.values[index]
        terms += weights.terms[vectors.terms.items[index]] * (
            value * value if power == 2 else value
        )
    return surface * vectors.factors[row] ** power + terms + weights.bias[0]  # type: ignore[no-any-return]


@inline
def _add(vectors: Vectors, row: int, step: float, priors: Weights, weights: Weights) -> None:
    surface = np.float32(step * vectors.factors[row])
    for index in range(vectors.slots.starts[row], vectors.slots.starts[row + 1]):
        slot = vectors.slots.items[np.uint64(index)]
        weights.surface[slot] += surface * priors.surface[slot]
    for index in range(vectors.terms.starts[row], vectors.terms.starts[row + 1]):
        term = vectors.terms.items[index]
        weights.terms[term] += step * vectors.values[index] * priors.terms[term]
    weights.bias[0] += step * priors.bias[0]


@kernel
def _dots(vectors: Vectors, rows: Array, weights: Weights, power: int, out: Array) -> None:
    for index in range(rows.size):
        out[index] = _dot(vectors, rows[index], weights, power)


def dots(vectors: Vectors, rows: Array, weights: Weights, power: int = 1) -> Array:
    """The weights times each row's values, which are first raised to `power`."""
    out = np.empty(rows.size)
    _dots(vectors, rows, weights, power, out)
    return out


@kernel
def _add_all(
    vectors: Vectors, rows: Array, steps: Array, priors: Weights, weights: Weights
) -> None:
    for index in range(rows.size):
        _add(vectors, rows[index], steps[index], priors, weights)


def filled(like: Weights, value: float) -> Weights:
    return Weights(*(np.full_like(part, value) for part in like))


def total(vectors: Vectors, rows: Array, like: Weights) -> Weights:
    """The sum of some rows. Its bias is their number."""
    weights = filled(like, 0)
    _add_all(vectors, rows, np.ones(rows.size), filled(like, 1), weights)
    return weights


@kernel
def _epoch(
    vectors: Vectors,
    problem: Problem,
    rows: Array,
    squares: Array,
    duals: Array,
    weights: Weights,
    slack: Array,
) -> float:
    """One pass. Returns the most that a margin moved; `slack` gets each row's room to spare."""
    most = 0.0
    for row in rows:
        damping = 0.5 / problem.costs[row] if problem.ridge else 0.0
        gap = problem.signs[row] * _dot(vectors, row, weights, 1) - problem.goals[row]
        curvature = squares[row] + damping + 1e-12
        dual = duals[row] - (gap + damping * duals[row]) / curvature
        if not problem.ridge:
            dual = min(max(dual, 0.0), problem.costs[row])
        slack[row] = gap if dual == 0 else 0.0
        if dual != duals[row]:
            _add(vectors, row, (dual - duals[row]) * problem.signs[row], problem.priors, weights)
            most = max(most, abs(dual - duals[row]) * curvature)
            duals[row] = dual
    return most


def solve(
    vectors: Vectors, rows: Array, problem: Problem, tolerance: float = _TOLERANCE
) -> Weights:
    """Minimise ½ Σ w²/prior + Σ cost · loss, where the loss is the hinge or the squared error."""
    weights = filled(problem.priors, 0)
    squares, duals, slack = np.zeros((3, vectors.factors.size))
    squares[rows] = dots(vectors, rows, problem.priors, power=2)
    shuffler, active = np.random.default_rng(0), rows
    for _ in range(_MOST_EPOCHS):
        moved = _epoch(
            vectors, problem, shuffler.permutation(active), squares, duals, weights, slack
        )
        if moved < tolerance and active.size == rows.size:
            break
        # Most rows are soon far on the right side. They rest until the others have settled.
        active = rows if moved < tolerance else active[slack[active] < max(moved / 4, 0.1)]
    return weights
