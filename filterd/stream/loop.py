"""Poll, decode, decide, publish, commit."""

import logging
import math
import time
from collections.abc import Collection
from typing import cast

from filterd.policy.decoding import Decoder
from filterd.policy.message import Message, Unreadable
from filterd.policy.policy import Policy
from filterd.settings import Settings
from filterd.stream.client import Client, Offsets, Record
from filterd.stream.health import Health
from filterd.stream.logs import Seldom
from filterd.stream.metrics import StreamMetrics
from filterd.stream.publisher import Publisher, position

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.1
# A commit waits for delivery, so these bound both the memory in use and what a crash repeats.
_COMMIT_SECONDS = 1.0
_COMMIT_RECORDS = 50_000


class Loop:
    """Also the consumer group's `Member`."""

    def __init__(
        self,
        client: Client,
        policy: Policy,
        settings: Settings,
        metrics: StreamMetrics,
        health: Health,
    ) -> None:
        self._client = client
        self._policy = policy
        self._topic = settings.input_topic
        self._metrics = metrics
        self._health = health
        self._decoder = Decoder(settings.format, settings.fields)
        self._publisher = Publisher(client, settings, metrics)
        self.assignment: frozenset[int] = frozenset()
        # Every record before these offsets is skipped, published, or held by the policy.
        self._handled: Offsets = {}
        self._last_commit: Offsets = {}
        self._commit_due = 0.0
        self._since_commit = 0
        self._seldom = Seldom()
        self._failure: BaseException | None = None

    def run(self) -> None:
        """Work until `health.stopping`, then deliver and commit all that was read."""
        try:
            self._client.subscribe(self)
            while not self._health.stopping:
                records = self._poll()
                self._decide(self._without_tombstones(records), time.time())
                self._handled.update({record.partition: record.offset + 1 for record in records})
                self._since_commit += len(records)
                if self._since_commit >= _COMMIT_RECORDS or time.monotonic() >= self._commit_due:
                    self._commit()
        except BaseException as failure:
            self._fail(failure)
        # Closing revokes the partitions, which makes the last commit.
        self._client.close()
        if self._failure:
            raise self._failure

    def _poll(self) -> list[Record]:
        records = self._client.poll(_POLL_SECONDS)
        self._health.polled()
        if self._failure:
            raise self._failure
        # A poll that saw a rebalance can return records that now belong to another process.
        assignment = self.assignment
        return [record for record in records if record.partition in assignment]

    def _without_tombstones(self, records: list[Record]) -> list[Record]:
        kept = [record for record in records if record.value is not None]
        if len(kept) < len(records):
            self._metrics.tombstones.inc(len(records) - len(kept))
        return kept

    def _decode(self, records: list[Record]) -> list[Message]:
        messages = self._decoder.decode(cast("list[bytes]", [record.value for record in records]))
        for message, record in zip(messages, records, strict=True):
            if message.id is None:
                message.id = position(self._topic, record)
            if type(message) is Unreadable:
                message.position = position(self._topic, record)
                # Asked here because even a line that is then filtered costs more than a decision.
                if self._seldom.allows(Unreadable):
                    log.warning("Unreadable record at %s: %s.", message.position, message.cause)
        return messages

    def _decide(self, records: list[Record], now: float) -> None:
        began = time.perf_counter()
        decided, decisions = self._policy.decide(self._decode(records), records, now)
        if decisions:
            self._publisher.publish(decided, decisions)
            self._metrics.count(decided, decisions, time.perf_counter() - began)

    def _delivered(self) -> Offsets:
        """Wait for delivery, and return the offsets that are then safe to commit."""
        while not self._client.flush(1.0):
            self._health.awaited_delivery()
            log.warning("Waiting for Kafka to take the decisions.")
        offsets = dict(self._handled)
        for record in self._policy.held():
            if record.partition in offsets:
                offsets[record.partition] = min(offsets[record.partition], record.offset)
        return offsets

    def _commit(self) -> None:
        offsets = self._delivered()
        if offsets and offsets != self._last_commit:
            self._last_commit = offsets
            self._client.commit(offsets)
        self._since_commit = 0
        self._commit_due = time.monotonic() + _COMMIT_SECONDS

    def _fail(self, failure: BaseException) -> None:
        # It is no longer known which decisions went out, so nothing more may be committed.
        self._failure = self._failure or failure
        self._handled.clear()

    def assigned(self, partitions: Collection[int]) -> None:
        self.assignment = self.assignment.union(partitions)
        self._health.in_group = True
        log.info("Reading %s, partitions %s.", self._topic, sorted(self.assignment))

    def revoked(self, partitions: Collection[int]) -> Offsets:
        offsets = {}
        if not self._failure:
            try:
                self._decide([], math.inf)
                offsets = self._delivered()
            # The client would swallow or rewrap it. `run` raises it when the client returns.
            except Exception as failure:
                self._fail(failure)
        self._forget(partitions)
        return offsets

    def lost(self, partitions: Collection[int]) -> None:
        log.warning("Dropped from the consumer group. Some decisions may be repeated.")
        self._health.in_group = False
        self._forget(partitions)

    def commit_failed(self, error: str) -> None:
        self._last_commit = {}
        self._metrics.failed_commits.inc()
        log.warning("A commit failed, so some decisions may be repeated: %s", error)

    def _forget(self, partitions: Collection[int]) -> None:
        self.assignment = self.assignment.difference(partitions)
        for partition in partitions:
            self._handled.pop(partition, None)
