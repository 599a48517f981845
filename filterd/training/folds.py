"""Splitting labelled texts so that held-out scores are as hard as new traffic."""

import numpy as np

from filterd.text.arrays import Array

FOLDS = 5
# More held-out texts than this tell nothing more, so a large corpus holds out fewer folds.
_ENOUGH_HELD_OUT = 150_000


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
