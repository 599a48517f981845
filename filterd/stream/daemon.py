"""The daemon's life: start, run the loop and its watcher, stop in time."""

import gc
import logging
import time
from concurrent.futures import Future, wait
from threading import Event, Thread

from prometheus_client import CollectorRegistry, ProcessCollector

from filterd.errors import FilterdError
from filterd.policy.message import Message
from filterd.policy.policy import Policy
from filterd.settings import Settings
from filterd.stream.connect import connect
from filterd.stream.health import Health
from filterd.stream.lag import watch_lag
from filterd.stream.loop import Loop
from filterd.stream.metrics import StreamMetrics

log = logging.getLogger(__name__)


class Daemon:
    def __init__(self, settings: Settings, policy: Policy) -> None:
        self._settings = settings
        self._policy = policy
        self.health = Health()
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self._metrics = StreamMetrics(self.registry)
        self._metrics.decisions.use_model(policy.model.id)
        self._metrics.ready.set_function(lambda: self.health.why_unready() is None)

    def stop(self) -> None:
        """Ask `run` to return. Safe in a signal handler."""
        self.health.stopping = True

    def run(self) -> None:
        """Work until stopped. Raises FilterdError when it cannot start, go on, or stop in time."""
        # A client's call can hold its thread, and with it any signal, for as long as Kafka is
        # away. So the work has a thread of its own, and this one keeps the deadline.
        work: Future[None] = Future()
        Thread(target=self._work_into, args=[work], name="loop", daemon=True).start()
        while not (self.health.stopping or work.done()):
            wait([work], 0.1)
        if not wait([work], self._settings.stop_timeout).done:
            raise FilterdError(
                f"Stopped after waiting {self._settings.stop_timeout:g} s for Kafka. Nothing is "
                "lost: the messages past the last commit will be read again at the next start."
            )
        work.result()
        log.info("Stopped.")

    def _work_into(self, outcome: Future[None]) -> None:
        try:
            self._work()
        except BaseException as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(None)

    def _work(self) -> None:
        client, cluster = connect(self._settings)
        log.info("Connected to %s with %s.", self._settings.brokers, self._settings.client)
        self._warm_up()
        loop = Loop(client, self._policy, self._settings, self._metrics, self.health)
        self.health.heard_from_brokers()
        finished = Event()
        watcher = Thread(
            target=watch_lag,
            args=[cluster, lambda: loop.assignment, self._metrics, self.health, finished],
            name="lag",
            daemon=True,
        )
        watcher.start()
        try:
            loop.run()
        finally:
            finished.set()
            watcher.join(1)

    def _warm_up(self) -> None:
        log.info("Loading the scorer. The first run after an install compiles it.")
        began = time.monotonic()
        self._policy.decide_now([Message("warm up 预热")])
        log.info("Model %s is ready after %.1f s.", self._policy.model.id, time.monotonic() - began)
        # A full collection would walk all that numba has imported, and hold up a batch meanwhile.
        gc.freeze()
