"""Whether the daemon is alive, and whether it can work."""

import time
from collections.abc import Callable

_STUCK_SECONDS = 60
_STALLED_SECONDS = 5
_UNHEARD_SECONDS = 10
_RETRYING_SECONDS = 15


class Health:
    """Written by the loop and the watcher, read by the HTTP thread."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._turned: float | None = None
        self._polled = self._heard = clock()
        self._interrupted: float | None = None
        self.in_group = False
        self.stopping = False

    def polled(self) -> None:
        self._turned = self._polled = self._clock()

    def awaited_delivery(self) -> None:
        """The loop is held up by the brokers, which a restart would not cure."""
        self._turned = self._clock()

    def interrupted(self) -> None:
        self._turned = self._interrupted = self._clock()

    def recovered(self) -> None:
        self._interrupted = None

    def heard_from_brokers(self) -> None:
        if self._turned is not None and self._brokers_are_away():
            self.awaited_delivery()
        self._heard = self._clock()

    def why_dead(self) -> str | None:
        if self._turned is None or self._brokers_are_away():
            return None
        return "the loop is stuck" if self._clock() - self._turned > _STUCK_SECONDS else None

    def why_unready(self) -> str | None:
        now = self._clock()
        if self.stopping:
            return "stopping"
        if self._turned is None:
            return "starting"
        if self._brokers_are_away():
            return "the brokers do not answer"
        # With nothing to deliver after a retry, only time can show that the trouble is over.
        interrupted = self._interrupted
        retrying = interrupted is not None and now - interrupted < _RETRYING_SECONDS
        if retrying or now - self._polled > _STALLED_SECONDS:
            return "decisions are not being delivered"
        return None if self.in_group else "joining the consumer group"

    def _brokers_are_away(self) -> bool:
        return self._clock() - self._heard > _UNHEARD_SECONDS
