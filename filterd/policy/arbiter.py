"""From one model's scores and one set of rules to decisions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np

from filterd.policy.decision import Decision
from filterd.policy.message import Message, Unreadable
from filterd.policy.rules.matcher import Matcher
from filterd.policy.rules.rulebook import Rulebook
from filterd.policy.thresholds import Thresholds
from filterd.settings import Settings
from filterd.text.arrays import Array

if TYPE_CHECKING:
    from filterd.model.model import Model

REVIEW_FROM = 0.5

_ACTIONS = np.array(["pass", "block"], dtype=object)


class Arbiter:
    """Never changes, so a reload builds another. Raises FilterdError if the rules do not fit."""

    def __init__(self, model: Model, rulebook: Rulebook, settings: Settings) -> None:
        self.model = model
        self.rulebook = rulebook
        self.block_from = model.block_from if settings.block_from is None else settings.block_from
        self.review_from = REVIEW_FROM if settings.review_from is None else settings.review_from
        self._thresholds = Thresholds(
            self.block_from, model.kinds, settings.pass_categories, rulebook
        )
        self._matcher = Matcher(rulebook, model.scorer.reader) if rulebook.rules else None
        self._rulings = [
            (_ACTIONS[int(not rule.allows)], f"rule:{rule.name}") for rule in rulebook.rules
        ]
        # The reasons that neither a report nor the traffic overrules.
        self.final = frozenset(["too_long", "unreadable", *(name for _, name in self._rulings)])
        # The model says -1 for no kind, which picks the last entry.
        self._categories = np.array([*model.kinds, None], dtype=object)

    def decide(self, messages: Sequence[Message]) -> list[Decision]:
        texts = [message.text for message in messages]
        scores, kinds, too_long = self.model.judge(
            texts, min(self.review_from, self._thresholds.lowest)
        )
        decisions = self._by_score(messages, scores, kinds)
        unread: list[int] = too_long.nonzero()[0].tolist()
        for row in unread:
            decisions[row] = self._too_long(messages[row])
        if Unreadable in map(type, messages):
            for row, message in enumerate(messages):
                if isinstance(message, Unreadable):
                    decisions[row] = self._unreadable(message)
                    unread.append(row)
        if self._matcher:
            for row, rule in self._matcher.first_rules(messages, texts, unread):
                decision = decisions[row]
                decision.action, decision.reason = self._rulings[rule]
                decision.review = False
        return decisions

    def _by_score(self, messages: Sequence[Message], scores: Array, kinds: Array) -> list[Decision]:
        blocked, flagged = scores >= self.block_from, scores >= self.review_from
        reasons: Iterable[str] = repeat("model")
        if not self._thresholds.uniform:
            thresholds, names = self._thresholds.of(messages, kinds)
            usually_blocked, blocked = blocked, scores >= thresholds
            kinds = np.where(usually_blocked | blocked | flagged, kinds, -1)
            # A kind that is let pass is wanted, so it is not flagged either.
            wanted = flagged & (thresholds == np.inf)
            flagged = flagged & ~wanted
            reasons = np.where((blocked != usually_blocked) | wanted, names, "model").tolist()
        # Built by columns, so that no Python code runs for each message.
        return list(
            map(
                Decision,
                [message.id for message in messages],
                _ACTIONS.take(blocked).tolist(),
                scores.tolist(),
                (flagged & ~blocked).tolist(),
                self._categories[kinds].tolist(),
                reasons,
                repeat(self.model.id),
            )
        )

    def _too_long(self, message: Message) -> Decision:
        return Decision(message.id, "block", 1.0, False, None, "too_long", self.model.id)

    def _unreadable(self, record: Unreadable) -> Decision:
        return Decision(
            record.id,
            action="pass",
            score=0.0,
            review=False,
            category=None,
            reason="unreadable",
            model=self.model.id,
            cause=record.cause,
            position=record.position,
        )
