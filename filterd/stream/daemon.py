"""The daemon's life: start, run the loop and its watcher, start over, stop in time."""

import logging
from concurrent.futures import wait
from threading import Event

from filterd.errors import FilterdError
from filterd.policy.service import Service
from filterd.settings import Settings
from filterd.stream.background import in_background
from filterd.stream.client import Interrupted
from filterd.stream.connect import Connection
from filterd.stream.delivery import AtLeastOnce, ExactlyOnce
from filterd.stream.health import Health
from filterd.stream.loop import Loop
from filterd.stream.metrics import StreamMetrics
from filterd.stream.progress import Progress
from filterd.stream.recovery import Recovery
from filterd.stream.warming import warm_up
from filterd.stream.watcher import Watcher

log = logging.getLogger(__name__)


class Daemon:
    def __init__(self, settings: Settings, service: Service) -> None:
        self._settings = settings
        self._service = service
        self.health = Health()
        self._progress = Progress()
        self._metrics = StreamMetrics(service.registry)
        self._metrics.ready.set_function(lambda: self.health.why_unready() is None)
        self._recovery = Recovery(self.health, self._metrics)

    def stop(self) -> None:
        """Ask `run` to return. Safe in a signal handler."""
        self.health.stopping = True

    def run(self) -> None:
        """Work until stopped. Raises FilterdError when it cannot start, go on, or stop in time."""
        # A client's call can hold its thread, and with it any signal, for as long as Kafka is
        # away. So the work has a thread of its own, and this one keeps the deadline.
        work = in_background(self._work, "loop")
        while not (self.health.stopping or work.done()):
            wait([work], 0.1)
        if not wait([work], self._settings.stop_timeout).done:
            raise FilterdError(
                f"Stopped after waiting {self._settings.stop_timeout:g} s for Kafka. Nothing is "
                "lost: the messages past the last commit will be read again at the next start."
            )
        work.result()
        log.info("Stopped.")

    def _work(self) -> None:
        kafka = Connection(self._settings)
        log.info("Connected to %s with %s.", self._settings.brokers, self._settings.client)
        warm_up(self._service)
        self.health.heard_from_brokers()
        finished = Event()
        watcher = Watcher(kafka.open_cluster, self._progress, self._metrics, self.health)
        watching = in_background(lambda: watcher.run(finished), "watcher")
        try:
            while trouble := self._run_loop(kafka):
                self._recovery.reopen(trouble, kafka.open_both)
        finally:
            finished.set()
            wait([watching], 1)

    def _run_loop(self, kafka: Connection) -> Interrupted | None:
        """Uses up the reader and the writer. Returns the trouble, if new ones may do better."""
        guarantee = ExactlyOnce if self._settings.exactly_once else AtLeastOnce
        delivery = guarantee(kafka, self.health, self._recovery)
        try:
            Loop(
                kafka.reader,
                delivery,
                self._service,
                self._settings,
                self._progress,
                self._metrics,
                self.health,
            ).run()
        except Interrupted as trouble:
            return trouble
        finally:
            kafka.writer.close()
        return None
