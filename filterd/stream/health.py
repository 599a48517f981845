"""Whether the daemon is alive, and whether it can work."""

import time
from collections.abc import Callable

_STUCK_SECONDS = 60
_STALLED_SECONDS = 5
_UNHEARD_SECONDS = 10


class Health:
    """Written by the loop and the lag watcher, read by the HTTP thread."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._turned: float | None = None
        self._polled = self._heard = clock()
        self.in_group = False
        self.stopping = False

    def polled(self) -> None:
        self._turned = self._polled = self._clock()

    def awaited_delivery(self) -> None:
        """The loop is held up by the brokers, which a restart would not cure."""
        self._turned = self._clock()

    def heard_from_brokers(self) -> None:
        self._heard = self._clock()

    def why_dead(self) -> str | None:
        if self._turned is not None and self._clock() - self._turned > _STUCK_SECONDS:
            return "the loop is stuck"
        return None

    def why_unready(self) -> str | None:
        now = self._clock()
        if self.stopping:
            return "stopping"
        if self._turned is None:
            return "starting"
        if now - self._heard > _UNHEARD_SECONDS:
            return "the brokers do not answer"
        if now - self._polled > _STALLED_SECONDS:
            return "decisions are not being delivered"
        return None if self.in_group else "joining the consumer group"
