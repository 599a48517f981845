"""From the model's scores to decisions."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

import filterd
from filterd.policy.decision import Decision
from filterd.policy.message import Message, Unreadable
from filterd.policy.multipart import HeldParts, Origin, SeenParts

if TYPE_CHECKING:
    from filterd.model.model import Model
    from filterd.settings import Settings

REVIEW_FROM = 0.5

_ACTIONS = np.array(["pass", "block"], dtype=object)


class Policy:
    def __init__(
        self, model: Model, block_from: float | None = None, review_from: float | None = None
    ) -> None:
        self.model = model
        self.block_from = model.block_from if block_from is None else block_from
        self.review_from = REVIEW_FROM if review_from is None else review_from
        # The model says -1 for no kind, which picks the last entry.
        self._categories = np.array([*model.kinds, None], dtype=object)
        self._held: HeldParts[Any] = HeldParts(self.decide_now)
        self._seen = SeenParts(self.decide_now)

    @classmethod
    def from_settings(cls, settings: Settings) -> Policy:
        return cls(filterd.load(settings.model), settings.block_from, settings.review_from)

    def decide_now(self, messages: Sequence[Message]) -> list[Decision]:
        """One decision a message, in order, from the messages alone. Keeps no state."""
        if not messages:
            return []
        scores, kinds, too_long = self.model.judge(
            [message.text for message in messages], min(self.review_from, self.block_from)
        )
        blocked = scores >= self.block_from
        # Built by columns, so that no Python code runs for each message.
        decisions = list(
            map(
                Decision,
                [message.id for message in messages],
                _ACTIONS.take(blocked).tolist(),
                scores.tolist(),
                ((scores >= self.review_from) & ~blocked).tolist(),
                self._categories[kinds].tolist(),
                repeat("model"),
                repeat(self.model.id),
            )
        )
        for index in too_long.nonzero()[0].tolist():
            decisions[index] = self._too_long(messages[index])
        if Unreadable in map(type, messages):
            for place, message in enumerate(messages):
                if isinstance(message, Unreadable):
                    decisions[place] = self._unreadable(message)
        return decisions

    def decide(
        self, messages: Sequence[Message], origins: Sequence[Origin], now: float
    ) -> tuple[Sequence[Origin], list[Decision]]:
        """Decide live traffic at the Unix time `now`. Never blocks.

        Each message comes with its origin, which means nothing here, and each decision returns
        beside its message's origin. A decision may be held back for a later call, so call with
        an empty batch too. A `now` of infinity releases everything.
        """
        return self._held.decide(messages, origins, now)

    def decide_at_once(self, messages: Sequence[Message], now: float) -> list[Decision]:
        """Decide live traffic at the Unix time `now`, and hold nothing back. Thread-safe."""
        return self._seen.decide(messages, now)

    def held(self) -> Sequence[Any]:
        """The origins of the messages that `decide` has taken and not yet answered."""
        return self._held.held()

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
