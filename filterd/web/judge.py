"""Asking the policy from the event loop."""

import asyncio
import time
from collections.abc import Callable, Sequence
from itertools import islice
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
        self._waiting: list[tuple[Sequence[Message], asyncio.Future[list[Decision]]]] = []

    def is_quick(self, body: bytes) -> bool:
        """Whether to work on the loop, where a thread would cost more than the decision.

        Long work needs a thread, so that it holds up neither other checks nor health. So does all
        work until the first decision, which may have to wait for the scorer to be compiled.
        """
        return self._warm and len(body) <= _QUICK_BYTES

    async def work(self, answer: Callable[[bytes], Result], body: bytes) -> Result:
        return answer(body) if self.is_quick(body) else await asyncio.to_thread(answer, body)

    def decide(self, messages: Sequence[Message]) -> list[Decision]:
        decisions = self.service.policy.decide_at_once(messages, time.time())
        self._warm = self._warm or bool(decisions)
        return decisions

    def decide_and_count(self, messages: Sequence[Message]) -> list[Decision]:
        decisions = self.decide(messages)
        self.service.count(decisions)
        return decisions

    def in_company(self, messages: Sequence[Message]) -> asyncio.Future[list[Decision]]:
        """Decide and count together with whatever else came in this turn of the loop.

        A call to the policy costs several times what a message in it does, so the busier the
        server is, the cheaper each check becomes.
        """
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._answer_waiting)
        self._waiting.append((messages, answer := loop.create_future()))
        return answer

    def _answer_waiting(self) -> None:
        waiting = [(messages, answer) for messages, answer in self._waiting if not answer.done()]
        self._waiting = []
        try:
            decisions = iter(self.decide_and_count([m for asked, _ in waiting for m in asked]))
        except Exception as error:
            for _, answer in waiting:
                answer.set_exception(error)
        else:
            for messages, answer in waiting:
                answer.set_result(list(islice(decisions, len(messages))))
