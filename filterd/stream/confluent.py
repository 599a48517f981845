"""The adapter for confluent-kafka."""

import logging
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from operator import itemgetter
from typing import Any, TypeVar

from confluent_kafka import (
    Consumer,
    ConsumerGroupTopicPartitions,
    IsolationLevel,
    KafkaError,
    KafkaException,
    Message,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import (  # type: ignore[attr-defined]
    AdminClient,
    ConfigResource,
    OffsetSpec,
    ResourceType,
)

from filterd.errors import FilterdError
from filterd.settings import Options, Settings
from filterd.stream.client import (
    Member,
    Offsets,
    Outgoing,
    Record,
    TooLarge,
    Unanswered,
    Undelivered,
)

log = logging.getLogger(__name__)

_BATCH_RECORDS = 2000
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
}
_PRODUCER = {
    "enable.idempotence": True,
    # Java's and kafka-python's rule, so that a key has one partition whoever writes it.
    "partitioner": "murmur2_random",
    "linger.ms": 1,
    # Outlast any outage. The loop stops reading meanwhile, so the queue does not grow.
    "message.timeout.ms": 0,
    "delivery.report.only.error": True,
}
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

_Handle = TypeVar("_Handle")


def _open(
    kind: Callable[[dict[str, Any]], _Handle], settings: Settings, ours: Options, theirs: Options
) -> _Handle:
    options = {
        "bootstrap.servers": settings.brokers,
        "client.id": "filterd",
        "allow.auto.create.topics": False,
        "reconnect.backoff.max.ms": 2000,
        "logger": log,
        **ours,
    }
    for name, value in (settings.kafka | theirs).items():
        options[name if name == "log_level" else name.replace("_", ".")] = value
    try:
        return kind(options)
    except (KafkaException, TypeError, ValueError) as error:
        raise FilterdError(f"confluent-kafka refuses its options: {_words(error)}") from None


def _words(error: Exception) -> str:
    cause = error.args[0] if error.args else error
    return cause.str() if isinstance(cause, KafkaError) else str(cause)


class ConfluentClient:
    def __init__(self, settings: Settings, size_limit: int) -> None:
        self._topic = settings.input_topic
        self._output = settings.output_topic
        self._failure: Undelivered | None = None
        self._member: Member
        producing = {"message.max.bytes": size_limit, "on_delivery": self._delivery_failed}
        self._producer = _open(Producer, settings, _PRODUCER | producing, settings.producer)
        consuming = {"group.id": settings.group, "on_commit": self._committed}
        self._consumer = _open(Consumer, settings, _CONSUMER | consuming, settings.consumer)
        # Or the first decision would wait for this look-up.
        with _asking():
            self._producer.list_topics(settings.output_topic, timeout=settings.connect_timeout)

    def subscribe(self, member: Member) -> None:
        self._member = member
        self._consumer.subscribe(
            [self._topic],
            on_assign=lambda _, partitions: member.assigned(_numbers(partitions)),
            on_revoke=lambda _, partitions: self._commit_now(member.revoked(_numbers(partitions))),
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

    def send(self, topic: str, records: Iterator[Outgoing]) -> None:
        produce: Callable[..., None] = self._producer.produce
        for value, key, headers in records:
            while True:
                try:
                    # Parsing a keyword argument is a good part of this call's cost.
                    if headers:
                        produce(topic, value, key, headers=headers)
                    else:
                        produce(topic, value, key)
                    break
                except BufferError:
                    self._producer.poll(0.01)
                except KafkaException as error:
                    if error.args[0].code() == KafkaError.MSG_SIZE_TOO_LARGE:
                        raise TooLarge from None
                    raise Undelivered(topic, _words(error)) from None
        # Frees the records that have been delivered.
        self._producer.poll(0)

    def flush(self, timeout: float) -> bool:
        try:
            waiting = self._producer.flush(timeout)
        except KafkaException as error:
            self._failure = self._failure or Undelivered(self._output, _words(error))
        # `flush` counts a failed delivery as finished.
        if self._failure:
            raise self._failure
        return waiting == 0

    def commit(self, offsets: Offsets) -> None:
        self._consumer.commit(offsets=self._positions(offsets), asynchronous=True)

    def close(self) -> None:
        self._consumer.close()
        self._producer.purge()
        self._producer.close()

    def _commit_now(self, offsets: Offsets) -> None:
        if offsets:
            try:
                results = self._consumer.commit(
                    offsets=self._positions(offsets), asynchronous=False
                )
            except KafkaException as error:
                self._member.commit_failed(_words(error))
            else:
                self._committed(None, results)

    def _committed(self, error: KafkaError | None, results: list[TopicPartition]) -> None:
        error = error or next((result.error for result in results if result.error), None)
        if error:
            self._member.commit_failed(error.str())

    def _delivery_failed(self, error: KafkaError | None, message: Message) -> None:
        if error and not self._failure:
            self._failure = Undelivered(message.topic(), error.str())

    def _positions(self, offsets: Offsets) -> list[TopicPartition]:
        return [TopicPartition(self._topic, *position) for position in offsets.items()]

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


@contextmanager
def _asking() -> Iterator[None]:
    try:
        yield
    except KafkaException as error:
        raise Unanswered(_words(error)) from None


class ConfluentCluster:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._timeout = settings.connect_timeout
        self._complaint: KafkaError | None = None
        # Its log would only repeat the consumer's.
        self._admin = _open(AdminClient, settings, {"log_level": 0, "error_cb": self._heard}, {})

    def topics(self) -> Collection[str]:
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                with _asking():
                    return list(self._admin.list_topics(timeout=self._timeout / 4).topics)
            except Unanswered:
                self._admin.poll(0)
                # The call says only that it timed out. The error callback has heard why.
                complaint = self._complaint
                refused = complaint and complaint.code() == KafkaError._AUTHENTICATION
                if refused or time.monotonic() > deadline:
                    raise Unanswered(complaint.str() if complaint else "no answer") from None

    def size_limit(self, topic: str) -> int:
        resource = ConfigResource(ResourceType.TOPIC, topic)
        with _asking():
            cluster = self._admin.list_topics(topic, timeout=self._timeout)
            if cluster.controller_id not in cluster.brokers:
                # As on the embedded broker. The client would spend its time-out waiting for one.
                raise Unanswered("the cluster names no controller")
            answers = self._admin.describe_configs([resource], request_timeout=self._timeout)
            return int(answers[resource].result()["max.message.bytes"].value)

    def committed(self, partitions: Collection[int]) -> Offsets:
        group = self._settings.group
        question = ConsumerGroupTopicPartitions(group, self._named(partitions))
        with _asking():
            answers = self._admin.list_consumer_group_offsets(
                [question], request_timeout=self._timeout
            )
            results = answers[group].result().topic_partitions
        return {result.partition: result.offset for result in results if result.offset >= 0}

    def edges(self, partitions: Collection[int], *, latest: bool) -> Offsets:
        # Connection errors queue up until they are heard.
        self._admin.poll(0)
        edge = OffsetSpec.latest() if latest else OffsetSpec.earliest()  # type: ignore[no-untyped-call]
        with _asking():
            # After an outage `list_offsets` alone never reconnects. Asking for metadata does.
            self._admin.list_topics(self._settings.input_topic, timeout=self._timeout)
            answers = self._admin.list_offsets(
                dict.fromkeys(self._named(partitions), edge),
                isolation_level=IsolationLevel.READ_COMMITTED,
                request_timeout=self._timeout,
            )
            return {asked.partition: answer.result().offset for asked, answer in answers.items()}

    def close(self) -> None:
        # The client has no `close`; it ends with its last reference.
        del self._admin

    def _named(self, partitions: Collection[int]) -> list[TopicPartition]:
        return [TopicPartition(self._settings.input_topic, number) for number in partitions]

    def _heard(self, error: KafkaError) -> None:
        if error.code() != KafkaError._ALL_BROKERS_DOWN:
            self._complaint = error


open_client = ConfluentClient
open_cluster = ConfluentCluster
