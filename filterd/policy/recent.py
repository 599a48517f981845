"""The latest suspect messages, for a console that is allowed to show them."""

import time
from collections import deque
from collections.abc import Sequence

import msgspec

from filterd.policy.decision import Decision
from filterd.policy.message import Message

_KEPT = 50


class Sighting(msgspec.Struct, gc=False):
    time: float
    text: str
    decision: Decision


class Recent:
    """Thread-safe."""

    def __init__(self) -> None:
        self._sightings: deque[Sighting] = deque(maxlen=_KEPT)

    def observe(self, messages: Sequence[Message], decisions: Sequence[Decision]) -> None:
        now = time.time()
        suspects = [
            Sighting(now, message.text, decision)
            for message, decision in zip(messages, decisions, strict=True)
            if (decision.review or decision.action == "block") and decision.reason != "too_long"
        ]
        self._sightings.extendleft(suspects)

    def newest_first(self) -> list[Sighting]:
        return list(self._sightings)
