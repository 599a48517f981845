"""The two ways from a queued record to a safe commit: at least once, and exactly once."""

import logging
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from operator import length_hint

from filterd.stream.client import (
    MOST_BYTES,
    PATIENCE_SECONDS,
    TRANSACTION_TIMEOUT_MS,
    Checkpoints,
    Interrupted,
    Outgoing,
    TooLarge,
    Undelivered,
    weight,
)
from filterd.stream.connect import Connection
from filterd.stream.health import Health
from filterd.stream.progress import LONGEST_NOTE
from filterd.stream.recovery import Recovery

log = logging.getLogger(__name__)

_HURRY_SECONDS = 0.001


class Delivery(ABC):
    commit_seconds: float
    patience_seconds: float

    def __init__(self, kafka: Connection, health: Health, recovery: Recovery) -> None:
        self._kafka = kafka
        self._health = health
        self._recovery = recovery

    def send(self, topic: str, records: Sequence[Outgoing]) -> int:
        """Queue records up to the first that is too large, and return how many were queued."""
        remaining = iter(records)
        try:
            self._kafka.writer.send(topic, remaining)
        except TooLarge:
            return len(records) - length_hint(remaining) - 1
        return len(records)

    def hurry(self) -> None:
        """After a batch is sent: have the client write it now, and not linger for more."""
        self._is_delivered(_HURRY_SECONDS)

    @abstractmethod
    def make_room(self) -> None:
        """Before a batch is sent: wait, if too much is still under way."""

    @abstractmethod
    def settle(self, checkpoints: Checkpoints) -> Checkpoints:
        """Make all that was sent final, and return what is left for the reader to commit."""

    @abstractmethod
    def disown(self) -> None:
        """The partitions that the sent records came from have another owner."""

    def _is_delivered(self, timeout: float) -> bool:
        # The writer keeps its failure for `_flush`, which is where it is dealt with.
        with suppress(Undelivered):
            return self._kafka.writer.flush(timeout)
        return False

    def _flush(self) -> None:
        deadline = time.monotonic() + self.patience_seconds
        while not self._kafka.writer.flush(1.0):
            # A client that has seen an outage may never deliver again, and never say so.
            if time.monotonic() > deadline:
                raise Undelivered(None, f"no answer in {self.patience_seconds:g} s")
            self._health.awaited_delivery()
            log.warning("Waiting for Kafka to take the decisions.")


class AtLeastOnce(Delivery):
    """Keeps what it sent until it is delivered, to send it again if a topic refuses."""

    # A commit waits for delivery. This bounds what a crash repeats.
    commit_seconds = 1.0
    patience_seconds = PATIENCE_SECONDS

    def __init__(self, kafka: Connection, health: Health, recovery: Recovery) -> None:
        super().__init__(kafka, health, recovery)
        self._unsettled: deque[tuple[str, Sequence[Outgoing]]] = deque()
        self._weighed = self._bytes = 0

    def send(self, topic: str, records: Sequence[Outgoing]) -> int:
        count = super().send(topic, records)
        self._unsettled.append((topic, records[:count]))
        return count

    def make_room(self) -> None:
        # Most often the last batch went out while this one was scored, and needs no weighing.
        if self._unsettled and self._is_delivered(0):
            self._forget()
        for _, records in islice(self._unsettled, self._weighed, None):
            self._bytes += weight(records)
        self._weighed = len(self._unsettled)
        if self._bytes > MOST_BYTES:
            self._deliver()

    def settle(self, checkpoints: Checkpoints) -> Checkpoints:
        if self._unsettled:
            self._deliver()
        # Without its note, a checkpoint only repeats more.
        return {
            partition: at._replace(note="") if len(at.note) > LONGEST_NOTE else at
            for partition, at in checkpoints.items()
        }

    def disown(self) -> None:
        """They may still arrive, as repeats."""

    def _deliver(self) -> None:
        attempt = self._flush
        while True:
            try:
                attempt()
                break
            except Undelivered as trouble:
                self._kafka.writer.close()
                self._recovery.reopen(trouble, self._kafka.open_writer)
                attempt = self._send_again
        self._forget()

    def _forget(self) -> None:
        self._recovery.delivered()
        self._unsettled.clear()
        self._weighed = self._bytes = 0

    def _send_again(self) -> None:
        """In doubling pieces, each confirmed before the next.

        So a lasting refusal comes to rest on one record. Reading again from the last commit would
        repeat at every try what the other topics do take, forwarded messages among them.
        """
        size = 1
        while self._unsettled:
            topic, records = self._unsettled[0]
            piece, rest = records[:size], records[size:]
            if super().send(topic, piece) < len(piece):
                # A writer that had failed took it unweighed. Reading it again will cut it down.
                raise Interrupted(f"A record is too large for the topic {topic}")
            self._flush()
            self._health.awaited_delivery()
            self._unsettled.popleft()
            if rest:
                self._unsettled.appendleft((topic, rest))
                size *= 2


class ExactlyOnce(Delivery):
    """Any failure raises `Interrupted`. The next writer aborts, and the next reader goes back."""

    # A reader sees nothing until the commit, so this adds to the gateway's wait.
    commit_seconds = 0.05
    patience_seconds = TRANSACTION_TIMEOUT_MS / 1000
    _open = False

    def send(self, topic: str, records: Sequence[Outgoing]) -> int:
        self._begin()
        return super().send(topic, records)

    def make_room(self) -> None:
        """Each commit waits for delivery, and they are too close together for much to gather."""

    def settle(self, checkpoints: Checkpoints) -> Checkpoints:
        if checkpoints:
            self._begin()
            self._flush()
            self._kafka.writer.commit(checkpoints, self._kafka.reader.membership)
            self._open = False
            self._recovery.delivered()
        return {}

    def disown(self) -> None:
        if self._open:
            raise Interrupted("Dropped from the consumer group during a transaction")

    def _begin(self) -> None:
        if not self._open:
            self._kafka.writer.begin()
            self._open = True
