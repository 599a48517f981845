"""Splitting labelled texts so that held-out scores are as hard as new traffic."""

from typing import NamedTuple

import numpy as np

from filterd.text.arrays import Array

FOLDS = 5
# More held-out texts than this tell nothing more, so a large corpus holds out fewer folds.
_ENOUGH_HELD_OUT = 150_000


class Fold(NamedTuple):
    """The rows whose label, and those whose kind, a fit may not see."""

    spam: Array
    kinds: Array


NOTHING_HELD_OUT = Fold(np.empty(0, int), np.empty(0, int))


def assign_folds(classes: Array, templates: Array) -> Array:
    """A fold for each text, or -1 where its class is.

    Near-copies share a fold, or each would vouch for the others. Where one template is over half
    of a class, no fold could be learnt without it, so that class is dealt text by text.
    """
    folds = np.full(classes.size, -1)
    for kind in np.unique(classes[classes >= 0]):
        rows = np.flatnonzero(classes == kind)
        _, groups, sizes = np.unique(templates[rows], return_inverse=True, return_counts=True)
        if sizes.size < FOLDS or 2 * sizes.max() > rows.size:
            groups, sizes = np.arange(rows.size), np.ones(rows.size, int)
        turns = np.argsort(np.argsort(-sizes, kind="stable"))
        folds[rows] = (turns[groups] + kind) % FOLDS
    return folds


def held_out(folds: Array) -> list[Array]:
    """The rows of each fold that is worth fitting for."""
    rows = [np.flatnonzero(folds == fold) for fold in range(FOLDS)]
    return rows[: 1 + np.searchsorted(np.cumsum([part.size for part in rows]), _ENOUGH_HELD_OUT)]


def folds_for(spam: Array, kinds: Array, templates: Array) -> list[Fold]:
    """Kinds are dealt on their own, so that every fold has each, and the decision's folds stand."""
    kind_folds = assign_folds(kinds, templates)
    rows = held_out(assign_folds(spam, templates))
    return [Fold(part, np.flatnonzero(kind_folds == fold)) for fold, part in enumerate(rows)]
