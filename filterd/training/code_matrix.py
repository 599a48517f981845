"""Kinds that know of each other: weights for each class, ridge regression, and a code matrix."""

from collections.abc import Sequence

import msgspec
import numpy as np
from scipy.special import expit

from filterd.model.head import Head
from filterd.text.arrays import Array
from filterd.training import heads
from filterd.training.corpus import Ragged
from filterd.training.heads import Examples
from filterd.training.options import Options
from filterd.training.selection import count, discrimination

GAMMAS = (0.6, 0.7, 0.8, 0.9)


def fit_code_matrix(
    examples: Examples, targets: Sequence[Array], options: Options
) -> tuple[Head, Array]:
    """A head over the terms alone, and its code matrix."""
    options = msgspec.structs.replace(
        options, classifier="ridge", values="tfidf", rescale=False, bias=False
    )
    texts, rows = examples.values.shape[0], examples.rows
    classes = np.full(texts, -1)
    classes[rows] = np.argmax(targets, axis=0)[rows]
    counts = count(examples.values, classes, len(targets))
    emphasis = expit(discrimination(counts)).astype(np.float32)

    words_alone = examples._replace(
        slots=Ragged(np.zeros(texts + 1, np.int64), np.empty(0, np.uint32))
    )
    priors = heads.priors_for(words_alone, targets[:1], options)[0]
    # A training text is weighted for its own class.
    vectors = heads.raw_vectors(words_alone)
    own = emphasis[vectors.terms.items, classes.repeat(np.diff(vectors.terms.starts))]
    vectors = vectors._replace(values=vectors.values * own)
    # A new text is weighted for each class in turn, which folds into that class's weights.
    weights = [heads.fit_weights(words_alone, vectors, t, priors, options) for t in targets]
    weights = [w._replace(terms=w.terms * emphasis[:, kind]) for kind, w in enumerate(weights)]
    head = heads.head_of(heads.no_norm(priors), weights)

    signs = np.sign(heads.margins_of(head, examples, rows))
    # A fold can hold out the whole of a kind.
    return head, counts.members.T @ signs / np.maximum(counts.members.sum(axis=0), 1)[:, None]
