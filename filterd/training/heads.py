"""Fitting a head: one linear classifier for each class, against the rest."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.sparse import csr_array

from filterd.model.head import ENERGY, ENERGY_BITS, Head, margin, surface_length, unpacked
from filterd.text.arrays import Array
from filterd.text.compiled import kernel
from filterd.training.corpus import Ragged
from filterd.training.options import Options
from filterd.training.solver import Problem, Vectors, Weights, dots, filled, solve, total

_SMOOTHING = 0.5
_BIAS_PRIOR = 0.3
_WEIGHT_LEVELS = (1 << 15 - ENERGY_BITS) - 1
# The energy of an average feature.
_ENERGY_LEVELS = 4
# A feature that tells nothing alone may in company. And those that training never saw still take
# up room, so that a link cannot speak for a whole text in an unknown language.
_LEAST_PRIOR = 0.4
# In mean energies. A text with one term should not count it as much as a text with ten counts them.
_TERM_FLOOR = 2.0


class Examples(NamedTuple):
    """A corpus's features, and the texts that a head may learn from."""

    slots: Ragged
    bits: int
    values: csr_array
    rows: Array


class Norm(NamedTuple):
    energies: Weights
    surface_floor: float
    term_floor: float


def no_head() -> Head:
    nothing = np.empty(0)
    return Head(
        np.empty((0, 1), np.int16), np.empty((0, 1)), 1.0, 1.0, nothing, nothing, nothing, nothing
    )


def _blank(examples: Examples) -> Weights:
    sizes = 1 << examples.bits, examples.values.shape[1], 1
    return Weights(*(np.zeros(size, np.float32) for size in sizes))


def raw_vectors(examples: Examples) -> Vectors:
    values = examples.values
    return Vectors(
        examples.slots, np.ones(values.shape[0]), Ragged(values.indptr, values.indices), values.data
    )


def _presence(examples: Examples, rows: Array) -> Weights:
    vectors = raw_vectors(examples)
    return total(vectors._replace(values=np.minimum(vectors.values, 1)), rows, _blank(examples))


def _telling(inside: Array, everywhere: Array, texts: int, idf: float) -> Array:
    """A feature's prior variance: its naive Bayes log ratio, and a little more if it is rare."""
    share = (inside.sum() + 1) / (everywhere.sum() + 2)
    ratio = np.log(
        (inside / share + _SMOOTHING) / ((everywhere - inside) / (1 - share) + _SMOOTHING)
    )
    prior = np.abs(ratio) * np.log1p(texts / (everywhere + 1)) ** idf
    return (prior / max(prior @ everywhere / max(everywhere.sum(), 1), 1e-9)).astype(np.float32)  # type: ignore[no-any-return]


def priors_for(examples: Examples, targets: Sequence[Array], options: Options) -> list[Weights]:
    """How freely each feature's weight may move, for each class."""
    rows = examples.rows
    everywhere, priors = _presence(examples, rows), []
    for target in targets:
        surface, terms, bias = filled(everywhere, 1)
        if options.rescale:
            inside = _presence(examples, rows[target[rows]])
            surface = _telling(inside.surface, everywhere.surface, rows.size, 0.5) + _LEAST_PRIOR
            terms = _telling(inside.terms, everywhere.terms, rows.size, 0.0)
        if options.values == "tfidf":
            terms *= np.log(rows.size / np.clip(everywhere.terms, 1, None)) ** 2
        priors.append(Weights(surface, terms, bias * _BIAS_PRIOR * options.bias))
    return priors


def no_norm(like: Weights) -> Norm:
    return Norm(filled(like, 0), 1.0, 1.0)


def norm_for(examples: Examples, priors: Sequence[Weights], options: Options) -> Norm:
    """Classes share one length for a text, so that the scorer adds up its energy once."""
    if not options.normalise:
        return no_norm(priors[0])
    surface, terms = (np.mean([prior[block] for prior in priors], axis=0) for block in (0, 1))
    surface = np.round(np.minimum(surface * _ENERGY_LEVELS, ENERGY))
    energies = Weights(surface.astype(np.float32), terms, np.zeros(1, np.float32))
    term_energies = examples.values.power(2) @ terms
    term_floor = _TERM_FLOOR * term_energies[examples.rows].mean() if options.surface else 0.0
    return Norm(energies, 1.0, max(term_floor, 1e-6))


def unit_vectors(examples: Examples, norm: Norm) -> Vectors:
    terms = examples.values.power(2) @ norm.energies.terms
    vectors = raw_vectors(examples)
    surface_only = filled(norm.energies, 0)._replace(surface=norm.energies.surface)
    surface = dots(vectors, np.arange(terms.size), surface_only)
    factors = ((terms + norm.term_floor) ** -0.5).astype(np.float32)
    values = vectors.values * factors.repeat(np.diff(vectors.terms.starts))
    lengths = surface_length.py_func(surface + norm.surface_floor)  # type: ignore[attr-defined]
    return vectors._replace(factors=1 / lengths, values=values)


def fit_weights(
    examples: Examples,
    vectors: Vectors,
    target: Array,
    priors: Weights,
    options: Options,
    goals: Array | float = 1.0,
) -> Weights:
    """The SVM's or ridge's weights. Each block is scaled to give a text about length 1."""
    sample = examples.rows[:: examples.rows.size // 20_000 + 1]
    blocks = []
    for name, share in (
        ("surface", 1.0),
        ("terms", options.term_weight**2 if examples.bits else 1.0),
    ):
        alone = filled(priors, 0)._replace(**{name: getattr(priors, name)})
        square = dots(vectors, sample, alone, power=2).mean()
        blocks.append(getattr(priors, name) * np.float32(share / square if square else 0))
    problem = Problem(
        signs=np.where(target, 1.0, -1.0),
        goals=goals * np.ones(target.size),
        costs=np.maximum(goals, 1) * np.full(target.size, options.cost),
        priors=Weights(blocks[0], blocks[1], priors.bias),
        ridge=options.classifier == "ridge",
    )
    return solve(vectors, examples.rows, problem)


def _bayes(examples: Examples, target: Array, scales: Weights) -> Weights:
    """Multinomial naive Bayes with Laplace smoothing. TF-IDF values come in through `scales`."""
    rows, vectors = examples.rows, raw_vectors(examples)
    inside, outside = (total(vectors, rows[target[rows] == side], scales) for side in (True, False))
    scale = np.sqrt(np.concatenate(scales[:2]))
    counts = np.array([np.concatenate(side[:2]) * scale for side in (inside, outside)], float)
    seen = counts.any(axis=0)
    likelihoods = np.log(counts + 1) - np.log((counts + 1)[:, seen].sum(axis=1, keepdims=True))
    surface, terms = np.split(
        (likelihoods[0] - likelihoods[1]) * seen * scale, [scales.surface.size]
    )
    return Weights(surface, terms, np.log((inside.bias + 1e-9) / (outside.bias + 1e-9)))


def head_of(norm: Norm, weights: Sequence[Weights]) -> Head:
    """Not yet calibrated: its log-odds are its margins."""
    steps = np.array([max(np.abs(w.surface).max(), 1e-12) / _WEIGHT_LEVELS for w in weights], float)
    levels = np.round(np.column_stack([w.surface for w in weights]) / steps).astype(np.int16)
    return Head(
        surface=levels << ENERGY_BITS | norm.energies.surface.astype(np.int16)[:, None],
        terms=np.column_stack([norm.energies.terms, *(w.terms for w in weights)]).astype(float),
        surface_floor=float(norm.surface_floor),
        term_floor=float(norm.term_floor),
        steps=steps,
        biases=np.array([w.bias[0] for w in weights], float),
        slopes=np.ones(len(weights)),
        offsets=np.zeros(len(weights)),
    )


def parts_of(head: Head) -> tuple[Norm, Weights]:
    """The norm and the first class's weights that `head_of` was given."""
    levels, surface_energies = unpacked(head.surface[:, 0])
    energies = surface_energies, head.terms[:, 0], np.zeros(1)
    weights = levels * head.steps[0], head.terms[:, 1], head.biases[:1]
    norm = Norm(Weights(*map(np.float32, energies)), head.surface_floor, head.term_floor)  # type: ignore[arg-type]
    return norm, Weights(*map(np.float32, weights))  # type: ignore[arg-type]


def fit_head(
    examples: Examples, targets: Sequence[Array], options: Options, goals: Array | float = 1.0
) -> Head:
    """For each text of the corpus: whether it is in each class, and the margin it should reach."""
    if options.classifier == "bayes":
        scales = priors_for(examples, targets[:1], msgspec.structs.replace(options, rescale=False))[
            0
        ]
        return head_of(no_norm(scales), [_bayes(examples, t, scales) for t in targets])
    priors = priors_for(examples, targets, options)
    norm = norm_for(examples, priors, options)
    vectors = unit_vectors(examples, norm)
    pairs = zip(targets, priors, strict=True)
    fitted = [fit_weights(examples, vectors, t, prior, options, goals) for t, prior in pairs]
    return head_of(norm, fitted)


@kernel
def _margins(head: Head, vectors: Vectors, rows: Array, out: Array) -> None:
    for index, row in enumerate(rows):
        slots = vectors.slots.items[vectors.slots.starts[row] : vectors.slots.starts[row + 1]]
        start, end = vectors.terms.starts[row], vectors.terms.starts[row + 1]
        terms, values = vectors.terms.items[start:end], vectors.values[start:end]
        for column in range(out.shape[1]):
            out[index, column] = margin(head, column, slots, terms, values)


def margins_of(head: Head, examples: Examples, rows: Array) -> Array:
    """What the scorer gives these whole texts, for each class."""
    out = np.empty((rows.size, head.biases.size))
    _margins(head, raw_vectors(examples), rows, out)
    return out
