"""The policy in a long-running process, with its metrics."""

import gc
import logging
import time
from collections.abc import Sequence
from typing import Self

from prometheus_client import CollectorRegistry, ProcessCollector

from filterd.policy.decision import Decision
from filterd.policy.message import Message
from filterd.policy.metrics import DecisionMetrics
from filterd.policy.policy import Policy
from filterd.settings import Settings

log = logging.getLogger(__name__)


class Service:
    """Raises FilterdError if a model or the rules cannot be read at the start."""

    def __init__(self, settings: Settings) -> None:
        self.policy = Policy.from_settings(settings)
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self._metrics = DecisionMetrics(self.registry)
        self._metrics.use_model(self.policy.model.id)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def warm_up(self) -> None:
        """Load or compile the kernels, which takes seconds the first time."""
        log.info("Loading the scorer. The first run after an install compiles it.")
        began = time.monotonic()
        self.policy.decide_now([Message("warm up 预热")])
        log.info("Model %s is ready after %.1f s.", self.policy.model.id, time.monotonic() - began)
        # A full collection would walk all that numba has imported, and hold up a batch meanwhile.
        gc.freeze()

    def count(self, decisions: Sequence[Decision]) -> None:
        """Add decisions to the metrics. Thread-safe."""
        self._metrics.count(decisions)

    def reload(self) -> None:
        """Ask for the files to be read again. Safe in a signal handler."""
