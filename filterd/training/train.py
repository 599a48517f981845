"""From labelled messages to a calibrated model."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from filterd.errors import FilterdError
from filterd.files.labelled import Labelled
from filterd.model.model import DEFAULT_BLOCK_FROM, Card, Model
from filterd.progress import Progress, unreported
from filterd.text.arrays import Array
from filterd.text.reader import Reader
from filterd.training.adapter import Adapter
from filterd.training.folds import NOTHING_HELD_OUT, folds_for
from filterd.training.learner import FreshLearner, Learner
from filterd.training.lessons import Lessons, prepare
from filterd.training.lexicon.lexicon import Lexicon
from filterd.training.options import Options, changes
from filterd.training.tables.dictionary import build_dictionary
from filterd.training.tables.folding import build_folding
from filterd.training.tables.sounds import build_sounds
from filterd.training.threshold import threshold_for
from filterd.training.trial import Trial

_CHINESE = re.compile("[\u4e00-\u9fff]")
# Chance is 0.5.
_LEAST_AREA_UNDER_CURVE = 0.6


class HeldOut(NamedTuple):
    """Texts, each scored by a fit that had seen neither it nor its near-copies."""

    texts: list[str]
    spam: Array
    scores: Array


class Trained(NamedTuple):
    model: Model
    held_out: HeldOut
    notes: list[str]


def reader_for(texts: Sequence[str], options: Options = Options()) -> Reader:
    """More slots mean fewer collisions but more cache misses, so they follow the corpus's size."""
    size = np.log2(sum(map(len, texts)) + 1)
    # At 19 bits the weights still fit a core's cache, which only a very large corpus is worth.
    bits = int(max(np.clip(size + 1.5, 16, 19), size - 5)) if options.surface else 0
    chinese = any(map(_CHINESE.search, texts))
    return Reader(build_folding(), build_dictionary(chinese), build_sounds(), bits)


def _best_trial(learner: Learner, groups: Mapping[str, int] | None, progress: Progress) -> Trial:
    lessons, options = learner.lessons, learner.options
    templates = learner.corpus.templates
    if groups is not None:
        templates = np.array([groups.get(text, 0) for text in lessons.texts])
    folds = folds_for(lessons.spam, lessons.kinds, templates)
    best = min((Trial(learner, folds, plan, progress) for plan in learner.plans()), key=Trial.loss)
    guessing = options.expand and options.guess_labels and not options.kinds_only
    if guessing and (lessons.spam < 0).any():
        best = Trial(learner, folds, best.plan._replace(sigmoid=best.sigmoid()), progress)
    if best.area_under_curve() < _LEAST_AREA_UNDER_CURVE:
        raise FilterdError(
            "held-out messages are told apart no better than by chance, so a model would be"
            " guessing. Check that the labels belong to the texts, or give more messages"
        )
    return best


def _description(
    lessons: Lessons, options: Options, lexicons: Sequence[Lexicon], base: Model | None
) -> dict[str, str]:
    ham, spam, unlabelled = ((lessons.spam == label).sum() for label in (0, 1, -1))
    used = lexicons if "hypernym" in options.expand else ()
    description = {
        "messages": f"{ham:,} ham, {spam:,} spam, {unlabelled:,} unlabelled",
        "options": ", ".join(f"{name}={value}" for name, value in changes(options).items())
        or "default",
        "lexicons": ", ".join(lexicon.name for lexicon in used) or "none",
    }
    if base is not None:
        description |= {"base": base.id, "lexicons": base.card.training.get("lexicons", "none")}
    return description


def train(
    labelled: Labelled,
    options: Options = Options(),
    *,
    unlabelled: Sequence[str] = (),
    lexicons: Sequence[Lexicon] = (),
    base: Model | None = None,
    groups: Mapping[str, int] | None = None,
    goals: Mapping[str, float] | None = None,
    progress: Progress = unreported,
) -> Trained:
    """The same input gives the same model. Raises FilterdError rather than give a useless one.

    `groups` names the texts that must be held out together, where their openings do not tell.
    `goals` gives the margin that a text should reach, where it is not 1.
    """
    lessons = prepare(labelled, unlabelled if base is None else (), options.kinds_only)
    if goals is not None:
        lessons.goals = np.array([goals.get(text, 1.0) for text in lessons.texts])
    progress("Building tables", 0, None)
    learner: Learner
    if base is None:
        learner = FreshLearner(
            reader_for(lessons.texts, options), lessons, lexicons, options, progress
        )
    else:
        learner = Adapter(base, lessons, options, progress)
        if unlabelled:
            lessons.notes.append(
                "the unlabelled messages are not used: the base's patterns are kept"
            )
    trial = _best_trial(learner, groups, progress)
    progress("Fitting", 0, None)
    fit = learner.fit(NOTHING_HELD_OUT, trial.plan)
    scorer, kinds = trial.calibrate(fit.scorer), lessons.kind_names
    if base is not None and not kinds:
        scorer = scorer._replace(kinds=base.scorer.kinds, code_matrix=base.scorer.code_matrix)
        kinds = base.kinds

    texts = [lessons.texts[row] for row in trial.rows]
    unseen = HeldOut(texts, lessons.spam[trial.rows] == 1, trial.scores(scorer))
    block_from = DEFAULT_BLOCK_FROM
    if options.max_false_block:
        block_from, warning = threshold_for(unseen.scores[~unseen.spam], options.max_false_block)
        lessons.notes += [warning] if warning else []
    training = _description(lessons, options, lexicons, base)
    card = Card(kinds=kinds, block_from=block_from, words=tuple(fit.words), training=training)
    return Trained(Model(scorer, card), unseen, lessons.notes)
