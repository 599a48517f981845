"""A model's verdicts on labelled messages, and the figures that they come to."""

from typing import NamedTuple

import msgspec
import numpy as np

from filterd.errors import FilterdError
from filterd.files.labelled import Labelled
from filterd.files.words import HAM, SPAM
from filterd.model.model import Model
from filterd.model.scorer import Verdicts
from filterd.progress import Progress, unreported
from filterd.text.arrays import Array
from filterd.training.evaluation import tradeoff
from filterd.training.evaluation.calibration import Calibration, calibration_of
from filterd.training.evaluation.kinds import Kind, Naming, kinds_of, naming_of

EVEN_ODDS = 0.5
_BUDGETS = (100, 1000)
_TEXTS_AT_ONCE = 8192


class Figures(msgspec.Struct, kw_only=True):
    """What `--json` prints. A figure that the file or the model cannot give is None or empty."""

    model: str
    messages: int
    ham: int
    spam: int
    at_threshold: tradeoff.AtThreshold | None = None
    at_half: tradeoff.AtThreshold | None = None
    at_ham_blocked: list[tradeoff.AtBudget] = []
    auc: float | None = None
    calibration: Calibration | None = None
    naming: Naming | None = None
    kinds: list[Kind] = []
    notes: list[str] = []


class Evaluation(NamedTuple):
    model: Model
    labelled: Labelled
    spam: Array  # by the labels
    scores: Array
    named: Array  # each message's likeliest kind, or None
    figures: Figures


def evaluate(model: Model, labelled: Labelled, progress: Progress = unreported) -> Evaluation:
    """Raises FilterdError if nothing can be measured."""
    labels = np.array(labelled.labels, object)
    spam, nameable = labels != HAM, not set(model.kinds).isdisjoint(labelled.labels)
    if model.kinds_only and not nameable:
        raise FilterdError(
            f"the model only names kinds, and no label is one of them: {', '.join(model.kinds)}"
        )
    scores, kinds, too_long = _judge(model, labelled.texts, 0.0 if nameable else 2.0, progress)
    named = np.array([*model.kinds, None], object)[kinds]
    figures = Figures(
        model=model.id, messages=spam.size, ham=int((~spam).sum()), spam=int(spam.sum())
    )
    if model.kinds_only:
        figures.kinds = kinds_of(labelled.labels, named.tolist(), model.kinds, None)
    else:
        _add_blocking(figures, scores, spam, model.block_from)
        if (labels[spam] != SPAM).any():
            blocked = (scores[spam] >= model.block_from).tolist()
            figures.kinds = kinds_of(list(labels[spam]), list(named[spam]), model.kinds, blocked)
    figures.naming = naming_of(figures.kinds)
    figures.notes = labelled.notes + _notes(figures, model, labelled.texts, too_long)
    return Evaluation(model, labelled, spam, scores, named, figures)


def _judge(model: Model, texts: list[str], kinds_from: float, progress: Progress) -> Verdicts:
    batches = []
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        progress("Scoring", start, len(texts))
        batches.append(model.judge(texts[start : start + _TEXTS_AT_ONCE], kinds_from))
    return Verdicts(*map(np.concatenate, zip(*batches, strict=True)))


def _add_blocking(figures: Figures, scores: Array, spam: Array, threshold: float) -> None:
    sides = scores[~spam], scores[spam]
    figures.at_threshold = tradeoff.at_threshold(*sides, threshold)
    figures.at_half = tradeoff.at_threshold(*sides, EVEN_ODDS)
    if figures.ham and figures.spam:
        figures.at_ham_blocked = [tradeoff.at_budget(*sides, one_in) for one_in in _BUDGETS]
        figures.auc = tradeoff.area_under(tradeoff.curve_of(*sides))
        figures.calibration = calibration_of(scores, spam)


def _notes(figures: Figures, model: Model, texts: list[str], too_long: Array) -> list[str]:
    notes = []
    if not figures.ham and not model.kinds_only:
        notes.append("no label means legitimate, so all of this is spam; --ham LABEL names one")
    unknown = sum(kind.messages for kind in figures.kinds if not kind.recall)
    if unknown and figures.naming:
        notes.append(f"rows of a kind that the model cannot name, left out of naming: {unknown:,}")
    if too_long.any():
        fate = "given no kind" if model.kinds_only else "blocked unread"
        notes.append(f"rows over 64 KiB, which are {fate}: {too_long.sum():,}")
    if repeats := len(texts) - len(set(texts)):
        notes.append(f"rows that repeat a text, and so make the intervals too narrow: {repeats:,}")
    return notes
