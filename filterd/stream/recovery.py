"""Trying again with a new client, for as long as it takes."""

import logging
import time
from collections.abc import Callable

from filterd.errors import FilterdError
from filterd.stream.client import Interrupted, Unanswered
from filterd.stream.health import Health
from filterd.stream.metrics import StreamMetrics

log = logging.getLogger(__name__)

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 4.0


class Recovery:
    def __init__(self, health: Health, metrics: StreamMetrics) -> None:
        self._health = health
        self._metrics = metrics
        self._pause = _FIRST_PAUSE

    def reopen(self, trouble: Exception, open_client: Callable[[], None]) -> None:
        """Pause and open, until that works. Raises FilterdError if the daemon is stopped."""
        while True:
            log.warning("%s. Nothing is lost. Trying again.", str(trouble).rstrip("."))
            self._metrics.retries.inc()
            self._health.interrupted()
            until = time.monotonic() + self._pause
            self._pause = min(2 * self._pause, _LONGEST_PAUSE)
            while time.monotonic() < until:
                if self._health.stopping:
                    raise FilterdError(
                        f"{str(trouble).rstrip('.')}. Nothing is lost: the messages past the last "
                        "commit will be read again at the next start."
                    )
                time.sleep(0.05)
            try:
                return open_client()
            except (Interrupted, Unanswered) as error:
                trouble = error

    def delivered(self) -> None:
        self._pause = _FIRST_PAUSE
        self._health.recovered()
