"""Blocking what exceeds the limit for its sender or for its recipient."""

from collections.abc import Container, Sequence

import numpy as np

from filterd.policy.decision import Decision
from filterd.policy.message import Continued, Message
from filterd.policy.traffic.limit import Limit
from filterd.settings import Settings
from filterd.text.arrays import Array
from filterd.text.fold import Folding


class Floods:
    """Thread-safe. False when no limit is set."""

    def __init__(self, folding: Folding, settings: Settings) -> None:
        self._senders, self._recipients = (
            Limit(folding, most, seconds) if most else None
            for most, seconds in (
                (settings.sender_limit, settings.sender_window),
                (settings.recipient_limit, settings.recipient_window),
            )
        )

    def __bool__(self) -> bool:
        return bool(self._senders or self._recipients)

    def observe(
        self,
        messages: Sequence[Message],
        decisions: Sequence[Decision],
        times: Array,
        final: Container[str],
    ) -> None:
        """Count the messages and amend their decisions, except those with a `final` reason."""
        pairs = messages, decisions
        weights = np.ones(len(messages), np.bool_)
        if Continued in map(type, messages):
            weights[:] = [type(message) is not Continued for message in messages]
        if self._senders:
            senders = [
                message.sender or "" if decision.reason not in final else ""
                for message, decision in zip(*pairs, strict=True)
            ]
            _block(decisions, self._senders.exceeded(senders, times, weights))
        if self._recipients:
            # What is blocked never arrives, so it must not use up the room for a login code.
            recipients = [
                message.recipient or ""
                if decision.action == "pass" and decision.reason not in final
                else ""
                for message, decision in zip(*pairs, strict=True)
            ]
            _block(decisions, self._recipients.exceeded(recipients, times, weights))

    def warm_up(self) -> None:
        self.observe([], [], np.empty(0), ())


def _block(decisions: Sequence[Decision], exceeded: Array) -> None:
    for row in exceeded.nonzero()[0].tolist():
        decision = decisions[row]
        if decision.action == "pass":
            decision.action, decision.review, decision.reason = "block", False, "flood"
