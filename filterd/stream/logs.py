"""Keeping the log short while something goes wrong many times a second."""

import logging
import time
from collections.abc import Hashable

_QUIET_SECONDS = 10.0


class Seldom:
    """Lets each kind of complaint through once in ten seconds."""

    def __init__(self) -> None:
        self._quiet_until: dict[Hashable, float] = {}

    def allows(self, kind: Hashable) -> bool:
        now = time.monotonic()
        if now < self._quiet_until.get(kind, now):
            return False
        self._quiet_until[kind] = now + _QUIET_SECONDS
        return True


def log_to_stderr() -> None:
    seldom = Seldom()
    handler = logging.StreamHandler()
    # Both clients log every attempt to reconnect.
    handler.addFilter(
        lambda line: (
            line.levelno < logging.WARNING
            or seldom.allows((line.pathname, line.lineno, line.levelno))
        )
    )
    # Libraries stay at warnings: kafka-python's debug lines hold messages and passwords.
    logging.basicConfig(
        format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING, handlers=[handler]
    )
    # It warns whenever the machine is busy, of something that an operator cannot mend.
    logging.getLogger("kafka.net.selector").setLevel(logging.ERROR)
    logging.getLogger("filterd").setLevel(logging.INFO)
