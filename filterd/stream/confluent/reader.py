"""Reading the input topic with confluent-kafka."""

import logging
from collections.abc import Collection
from operator import itemgetter
from typing import Any

from confluent_kafka import (
    Consumer,
    KafkaError,
    KafkaException,
    Message,
    TopicPartition,
)

from filterd.errors import FilterdError
from filterd.settings import Settings
from filterd.stream.client import (
    HEARTBEAT_MS,
    METADATA_MS,
    SESSION_MS,
    Checkpoint,
    Checkpoints,
    Member,
    Record,
)
from filterd.stream.confluent.handles import asking, checked, open_handle, positions, words

log = logging.getLogger(__name__)

_BATCH_RECORDS = 2000
# The client unpacks a whole fetch at once, and compressed notices can grow a hundredfold in memory.
_FETCH_BYTES = 256 * 1024
_CONSUMER = {
    "enable.auto.commit": False,
    "enable.auto.offset.store": False,
    "auto.offset.reset": "earliest",
    "isolation.level": "read_committed",
    # When the prefetch queue fills, the default stops fetching for a whole second.
    "fetch.queue.backoff.ms": 5,
    # A fetched record takes several times its own size in memory.
    "queued.max.messages.kbytes": 4096,
    "queued.min.messages": 20_000,
    "topic.metadata.refresh.interval.ms": METADATA_MS,
}
# Under `group.protocol = "consumer"` the brokers set these, and the client refuses them.
_CLASSIC_GROUP = {"session.timeout.ms": SESSION_MS, "heartbeat.interval.ms": HEARTBEAT_MS}
# Errors from the consumer that waiting does not cure, or after which it would skip records.
_FATAL = {
    KafkaError._FATAL,
    KafkaError._AUTO_OFFSET_RESET,
    KafkaError._BAD_COMPRESSION,
    KafkaError._NOT_IMPLEMENTED,
    KafkaError.GROUP_AUTHORIZATION_FAILED,
    KafkaError.TOPIC_AUTHORIZATION_FAILED,
    KafkaError.INCONSISTENT_GROUP_PROTOCOL,
    KafkaError.INVALID_SESSION_TIMEOUT,
}


class ConfluentReader:
    def __init__(self, settings: Settings) -> None:
        self._topic = settings.input_topic
        self._member: Member
        self.membership: Any = None
        consuming = {"group.id": settings.group, "on_commit": self._committed}
        theirs = settings.kafka | settings.consumer
        # The client wants the first no lower than the second. A larger record still comes.
        size = theirs.get("message_max_bytes", _FETCH_BYTES)
        consuming |= {"fetch.max.bytes": size, "message.max.bytes": size}
        if theirs.get("group_protocol") != "consumer":
            consuming |= _CLASSIC_GROUP
        self._consumer = open_handle(Consumer, settings, _CONSUMER | consuming, settings.consumer)

    def subscribe(self, member: Member) -> None:
        self._member = member
        self._consumer.subscribe(
            [self._topic],
            on_assign=self._assigned,
            on_revoke=self._revoked,
            on_lost=lambda _, partitions: member.lost(_numbers(partitions)),
        )

    def poll(self, timeout: float) -> list[Record]:
        # With a time-out, `consume` would spend all of it waiting for a full batch.
        messages: list[Any] = self._consumer.consume(_BATCH_RECORDS, 0)
        if not messages:
            first = self._consumer.poll(timeout)
            if first is None:
                return []
            messages = [first]
        if any(map(Message.error, messages)):
            messages = [message for message in messages if self._is_record(message)]
        columns: tuple[Any, ...] = (
            map(Message.partition, messages),
            map(Message.offset, messages),
            map(itemgetter(1), map(Message.timestamp, messages)),
            map(Message.key, messages),
            map(Message.value, messages),
            _headers_of(messages),
        )
        return list(map(Record, *columns))

    def committed(self, partitions: Collection[int], timeout: float) -> Checkpoints:
        asked = [TopicPartition(self._topic, number) for number in partitions]
        with asking():
            answers = checked(self._consumer.committed(asked, timeout))
        return {
            answer.partition: Checkpoint(answer.offset, answer.metadata or "")
            for answer in answers
            if answer.offset >= 0
        }

    def commit(self, checkpoints: Checkpoints) -> None:
        self._consumer.commit(offsets=positions(self._topic, checkpoints), asynchronous=True)

    def close(self) -> None:
        self._consumer.close()

    def _assigned(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        self.membership = consumer.consumer_group_metadata()
        self._member.assigned(_numbers(partitions))

    def _revoked(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        self.membership = consumer.consumer_group_metadata()
        if offsets := positions(self._topic, self._member.revoked(_numbers(partitions))):
            try:
                checked(consumer.commit(offsets=offsets, asynchronous=False))
            except KafkaException as error:
                self._member.commit_failed(words(error))

    def _committed(self, error: KafkaError | None, results: list[TopicPartition]) -> None:
        if error := error or next((result.error for result in results if result.error), None):
            self._member.commit_failed(error.str())

    def _is_record(self, message: Message) -> bool:
        error = message.error()
        if error is None:
            return True
        if error.fatal() or error.code() in _FATAL:
            raise FilterdError(f"Cannot read the topic {self._topic}: {error.str()}")
        if error.code() != KafkaError._PARTITION_EOF:
            log.warning("Reading %s: %s", self._topic, error.str())
        return False


def _numbers(partitions: list[TopicPartition]) -> list[int]:
    return [partition.partition for partition in partitions]


def _headers_of(messages: list[Message]) -> list[Any]:
    """Each message's headers, or None where a name is not UTF-8."""
    found: list[Any] = []
    # Each is asked only once: after a failure the client returns a list with a null pointer.
    unread = map(Message.headers, messages)
    while True:
        try:
            found.extend(unread)
            return found
        except (UnicodeDecodeError, SystemError):
            found.append(None)
