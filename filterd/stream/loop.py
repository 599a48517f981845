"""Poll, decode, decide, publish, commit."""

import logging
import math
import time
from collections.abc import Collection
from typing import cast

from filterd.policy.decoding import Decoder
from filterd.policy.message import Message, Unreadable
from filterd.policy.service import Service
from filterd.settings import Settings
from filterd.stream.client import (
    MOST_BYTES,
    PATIENCE_SECONDS,
    Checkpoints,
    Interrupted,
    Reader,
    Record,
    Unanswered,
    copies,
    weight,
)
from filterd.stream.delivery import Delivery
from filterd.stream.health import Health
from filterd.stream.logs import Seldom
from filterd.stream.metrics import StreamMetrics
from filterd.stream.order import KeyOrder
from filterd.stream.progress import LONGEST_NOTE, Progress
from filterd.stream.publisher import Publisher, position

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.1


class Loop:
    """Lives as long as its reader. It is also the consumer group's `Member`."""

    def __init__(
        self,
        reader: Reader,
        delivery: Delivery,
        service: Service,
        settings: Settings,
        progress: Progress,
        metrics: StreamMetrics,
        health: Health,
    ) -> None:
        self._reader = reader
        self._delivery = delivery
        self._service = service
        self._settings = settings
        self._progress = progress
        self._metrics = metrics
        self._health = health
        self._decoder = Decoder(settings.format, settings.fields)
        self._order = KeyOrder()
        self._publisher = Publisher(delivery, settings, metrics)
        self._last_commit: Checkpoints = {}
        self._commit_due = 0.0
        self._uncommitted = False
        self._seldom = Seldom()
        self._failure: BaseException | None = None

    def run(self) -> None:
        """Work until `health.stopping`, then deliver and commit all that was read."""
        try:
            self._reader.subscribe(self)
            while not self._health.stopping:
                records = self._progress.advance(self._poll())
                self._decide(self._without_tombstones(records), time.time())
                self._uncommitted |= bool(records)
                if time.monotonic() >= self._commit_due:
                    self._commit()
        except BaseException as failure:
            self._failure = self._failure or failure
        # Closing revokes the partitions, which makes the last commit.
        self._reader.close()
        self._health.in_group = False
        if self._failure:
            self._abandon(self._progress.assignment)
            raise self._failure

    def _poll(self) -> list[Record]:
        until_commit = self._commit_due - time.monotonic() if self._uncommitted else math.inf
        records = self._reader.poll(max(min(_POLL_SECONDS, until_commit), 0))
        self._health.polled()
        if self._failure:
            raise self._failure
        # A poll that saw a rebalance can return records that now belong to another process.
        assignment = self._progress.assignment
        records = [record for record in records if record.partition in assignment]
        if partitions := self._progress.unresumed:
            try:
                patience = PATIENCE_SECONDS if records else 1
                self._progress.resume(self._reader.committed(partitions, patience))
            except Unanswered as error:
                if records:
                    raise Interrupted(f"Cannot read the group's offsets: {error}") from None
        return records

    def _without_tombstones(self, records: list[Record]) -> list[Record]:
        kept = [record for record in records if record.value is not None]
        if len(kept) < len(records):
            self._metrics.tombstones.inc(len(records) - len(kept))
        return kept

    def _decode(self, records: list[Record]) -> list[Message]:
        topic = self._settings.input_topic
        messages = self._decoder.decode(cast("list[bytes]", [record.value for record in records]))
        for message, record in zip(messages, records, strict=True):
            if message.id is None:
                message.id = position(topic, record)
            if type(message) is Unreadable:
                message.position = position(topic, record)
                # Asked here because even a line that is then filtered costs more than a decision.
                if self._seldom.allows(Unreadable):
                    log.warning("Unreadable record at %s: %s.", message.position, message.cause)
        return messages

    def _decide(self, records: list[Record], now: float) -> None:
        began = time.perf_counter()
        policy = self._service.policy
        decided, decisions = policy.decide(self._decode(records), records, now)
        if decisions and (decided != records or self._order or policy.held()):
            decided, decisions = self._order.release(decided, decisions, policy.held())
        if decisions:
            self._delivery.make_room()
            self._publisher.publish(decided, decisions)
            self._service.count(decisions)
            self._metrics.count(decided, time.perf_counter() - began)
            self._delivery.hurry()

    def _checkpoints(self) -> Checkpoints:
        undecided = [*self._service.policy.held(), *self._order.waiting()]
        checkpoints = self._progress.checkpoints(undecided)
        longest = max((len(each.note) for each in checkpoints.values()), default=0)
        if weight(copies(undecided)) > MOST_BYTES or (
            longest > LONGEST_NOTE and self._settings.exactly_once
        ):
            self._decide([], math.inf)
            return self._progress.checkpoints([])
        return checkpoints

    def _commit(self) -> None:
        checkpoints = self._checkpoints()
        if checkpoints != self._last_commit:
            self._last_commit = checkpoints
            if left := self._delivery.settle(checkpoints):
                self._reader.commit(left)
            self._commit_due = time.monotonic() + self._delivery.commit_seconds
        else:
            self._commit_due = time.monotonic() + min(self._delivery.commit_seconds, _POLL_SECONDS)
        self._uncommitted = False

    def assigned(self, partitions: Collection[int]) -> None:
        self._progress.assign(partitions)
        self._health.in_group = True
        topic = self._settings.input_topic
        log.info("Reading %s, partitions %s.", topic, sorted(self._progress.assignment))

    def revoked(self, partitions: Collection[int]) -> Checkpoints:
        left = {}
        # After a failure it is not known which decisions went out, so nothing may be committed.
        if not self._failure:
            try:
                self._decide([], math.inf)
                left = self._delivery.settle(self._checkpoints())
            # The client would swallow or rewrap it. `run` raises it when the client returns.
            except Exception as failure:
                self._failure = failure
        self._progress.forget(partitions)
        self._last_commit = {}
        return left

    def lost(self, partitions: Collection[int]) -> None:
        log.warning("Dropped from the consumer group. Joining it again.")
        self._health.in_group = False
        try:
            self._abandon(partitions)
            self._delivery.disown()
        except Exception as failure:
            self._failure = self._failure or failure

    def commit_failed(self, error: str) -> None:
        self._last_commit = {}
        self._metrics.failed_commits.inc()
        log.warning("A commit failed, so some decisions may be repeated: %s", error)

    def _abandon(self, partitions: Collection[int]) -> None:
        """Drop what is held. The partitions' next owner will read it again."""
        self._progress.forget(partitions)
        self._last_commit = {}
        self._order = KeyOrder()
        self._service.policy.decide([], [], math.inf)
