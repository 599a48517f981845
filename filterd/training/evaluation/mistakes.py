"""The messages that a model got most wrong, and why."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from filterd.model.explanation import Explanation
from filterd.text.arrays import Array
from filterd.training.evaluation.figures import EVEN_ODDS, Evaluation

_SHOWN = 15
# Ranking a wrong kind takes an explanation, which costs as much as a hundred scores.
_MOST_RANKED = 2000


class Mistake(NamedTuple):
    row: int
    explanation: Explanation


class Mistakes(NamedTuple):
    title: str
    total: int
    worst: list[Mistake]  # worst first, each text once
    of_kind: bool = False


def mistakes_of(evaluation: Evaluation) -> Iterator[Mistakes]:
    model, labelled, spam, scores, named, figures = evaluation
    if figures.ham and not model.kinds_only:
        rows = np.flatnonzero(~spam & (scores >= min(EVEN_ODDS, model.block_from)))
        worst = _explained(evaluation, rows[np.argsort(-scores[rows], kind="stable")], _SHOWN)
        yield Mistakes("Ham blocked or flagged", rows.size, worst)
    if figures.spam and not model.kinds_only:
        rows = np.flatnonzero(spam & (scores < model.block_from))
        worst = _explained(evaluation, rows[np.argsort(scores[rows], kind="stable")], _SHOWN)
        yield Mistakes("Spam not blocked", rows.size, worst)
    if figures.naming:
        known = np.array([label in model.kinds for label in labelled.labels])
        rows = np.flatnonzero(known & (named != np.array(labelled.labels, object)))
        wrong = _explained(evaluation, rows[:: rows.size // _MOST_RANKED + 1], _MOST_RANKED)
        wrong.sort(key=lambda mistake: -mistake.explanation.kinds.get(named[mistake.row], 0))
        yield Mistakes("Kinds named wrongly", rows.size, wrong[:_SHOWN], of_kind=True)


def _explained(evaluation: Evaluation, rows: Array, most: int) -> list[Mistake]:
    firsts: dict[str, int] = {}
    for row in rows.tolist():
        firsts.setdefault(evaluation.labelled.texts[row], row)
        if len(firsts) == most:
            break
    return [Mistake(row, evaluation.model.explain(text)) for text, row in firsts.items()]
