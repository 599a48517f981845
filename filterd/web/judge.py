"""Asking the policy from the event loop."""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from filterd.policy.decision import Decision
from filterd.policy.message import Message
from filterd.policy.service import Service

# About as much as is decided in 10 ms.
_QUICK_BYTES = 256 * 1024

Result = TypeVar("Result")


class Judge:
    def __init__(self, service: Service) -> None:
        self.service = service
        self._warm = False

    async def work(self, answer: Callable[[bytes], Result], body: bytes, slow: bool) -> Result:
        """Run `answer` on the loop if it is quick, since a thread costs more than a decision.

        Long work gets a thread, so that it holds up neither other checks nor health. So does all
        work until the first decision, which may have to wait for the scorer to be compiled.
        """
        if self._warm and not slow and len(body) <= _QUICK_BYTES:
            return answer(body)
        return await asyncio.to_thread(answer, body)

    def decide(self, messages: Sequence[Message]) -> list[Decision]:
        decisions = self.service.policy.decide_at_once(messages, time.time())
        self._warm = self._warm or bool(decisions)
        return decisions
