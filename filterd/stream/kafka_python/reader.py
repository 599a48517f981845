"""Reading the input topic with kafka-python."""

import gc
import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from kafka import (
    AsyncConsumerRebalanceListener,
    KafkaConsumer,
    TopicPartition,
)
from kafka.errors import (
    AuthorizationError,
    CorruptRecordError,
    FencedInstanceIdError,
    InconsistentGroupProtocolError,
    InvalidSessionTimeoutError,
    KafkaError,
    RetriableError,
    UnsupportedCodecError,
)

from filterd.errors import FilterdError
from filterd.settings import Settings
from filterd.stream.client import (
    HEARTBEAT_MS,
    METADATA_MS,
    SESSION_MS,
    Checkpoint,
    Checkpoints,
    Interrupted,
    Member,
    Record,
    copies,
    weight,
)
from filterd.stream.kafka_python.batches import read_any_header_name
from filterd.stream.kafka_python.handles import asking, open_handle, positions

log = logging.getLogger(__name__)

_COLLECT_BYTES = 4 * 2**20
CONSUMER = {
    "enable_auto_commit": False,
    "auto_offset_reset": "earliest",
    "isolation_level": "read_committed",
    "max_poll_records": 1000,
    "fetch_max_bytes": 4 * 2**20,
    "session_timeout_ms": SESSION_MS,
    "heartbeat_interval_ms": HEARTBEAT_MS,
    "metadata_max_age_ms": METADATA_MS,
}
# Errors that a new consumer would only meet again.
_FATAL = (
    AuthorizationError,
    CorruptRecordError,
    FencedInstanceIdError,
    InconsistentGroupProtocolError,
    InvalidSessionTimeoutError,
    UnsupportedCodecError,
)


class KafkaPythonReader(AsyncConsumerRebalanceListener):  # type: ignore[misc]
    """The listener's methods run on the consumer's I/O thread, while the loop waits in `poll`."""

    def __init__(self, settings: Settings) -> None:
        read_any_header_name()
        self._topic = settings.input_topic
        self._member: Member
        self.membership: Any = None
        self._uncollected = 0
        consuming = CONSUMER | {"group_id": settings.group}
        self._consumer = open_handle(KafkaConsumer, settings, consuming, settings.consumer)

    def subscribe(self, member: Member) -> None:
        self._member = member
        with self._reading():
            self._consumer.subscribe([self._topic], listener=self)
            # Or the group's first assignment can come before the metadata, and be empty.
            self._consumer.partitions_for_topic(self._topic)

    def poll(self, timeout: float) -> list[Record]:
        fetched = {}
        with self._reading():
            fetched = self._consumer.poll(timeout * 1000)
        records = [
            Record(each.partition, each.offset, each.timestamp, each.key, each.value, each.headers)
            for batch in fetched.values()
            for each in batch
        ]
        # This client leaves its buffers in reference cycles, and Python counts objects, not bytes.
        self._uncollected += weight(copies(records))
        if self._uncollected > _COLLECT_BYTES:
            self._uncollected = 0
            gc.collect()
        return records

    def committed(self, partitions: Collection[int], timeout: float) -> Checkpoints:
        with asking():
            answers = {
                number: self._consumer.committed(
                    TopicPartition(self._topic, number), metadata=True, timeout_ms=timeout * 1000
                )
                for number in partitions
            }
        return {n: Checkpoint(at.offset, at.metadata or "") for n, at in answers.items() if at}

    def commit(self, checkpoints: Checkpoints) -> None:
        self._start_commit(checkpoints)

    def close(self) -> None:
        with suppress(KafkaError):
            self._consumer.close(autocommit=False)

    async def on_partitions_assigned(self, assigned: Collection[Any]) -> None:
        self._note_membership()
        self._member.assigned([each.partition for each in assigned])

    async def on_partitions_revoked(self, revoked: Collection[Any]) -> None:
        self._keep_rejoining()
        self._note_membership()
        if checkpoints := self._member.revoked([each.partition for each in revoked]):
            # The commit's callback reports a failure.
            with suppress(KafkaError):
                await self._start_commit(checkpoints)

    async def on_partitions_lost(self, lost: Collection[Any]) -> None:
        self._keep_rejoining()
        self._member.lost([each.partition for each in lost])

    def _note_membership(self) -> None:
        membership = self._consumer.group_metadata()
        if membership.generation_id > 0:
            self.membership = membership

    def _start_commit(self, checkpoints: Checkpoints) -> Any:
        return self._consumer.commit_async(positions(self._topic, checkpoints), self._committed)

    def _keep_rejoining(self) -> None:
        """Work round a fault in kafka-python 3.0, which has no public call for this.

        When new partitions cause a rebalance and a poll times out in the middle of it, the
        client forgets that it was rejoining, and never reads again.
        """
        self._consumer._coordinator.request_rejoin()

    def _committed(self, offsets: object, result: object) -> None:
        if isinstance(result, Exception):
            self._member.commit_failed(str(result))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except KafkaError as error:
            if isinstance(error, RetriableError) and not isinstance(error, _FATAL):
                log.warning("Reading %s: %s", self._topic, error)
            else:
                kind = FilterdError if isinstance(error, _FATAL) else Interrupted
                raise kind(f"Cannot read the topic {self._topic}: {error}") from None
