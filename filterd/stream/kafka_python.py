"""The adapter for kafka-python."""

import logging
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec
from kafka import (
    AsyncConsumerRebalanceListener,
    IsolationLevel,
    KafkaAdminClient,
    KafkaConsumer,
    KafkaProducer,
    OffsetAndMetadata,
    OffsetSpec,
    TopicPartition,
)
from kafka.admin import ConfigResource, ConfigResourceType
from kafka.errors import (
    CorruptRecordError,
    KafkaConfigurationError,
    KafkaError,
    KafkaTimeoutError,
    MessageSizeTooLargeError,
    RetriableError,
    UnknownError,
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

_FOREVER_MS = 2**31 - 1
_CONSUMER = {
    "enable_auto_commit": False,
    "auto_offset_reset": "earliest",
    "isolation_level": "read_committed",
    "max_poll_records": 1000,
    "fetch_max_bytes": 4 * 2**20,
}
_PRODUCER = {
    "enable_idempotence": True,
    # Outlast any outage. The loop stops reading meanwhile, so the queue does not grow.
    "delivery_timeout_ms": _FOREVER_MS,
    "max_block_ms": _FOREVER_MS,
}
_KINDS = (KafkaConsumer, KafkaProducer, KafkaAdminClient)


def _open(kind: Any, settings: Settings, ours: Options, theirs: Options) -> Any:
    for name in settings.kafka:
        if not any(name in other.DEFAULT_CONFIG for other in _KINDS):
            raise FilterdError(f"kafka-python has no option {name}.")
    for name in theirs:
        if name not in kind.DEFAULT_CONFIG:
            raise FilterdError(f"kafka-python's {kind.__name__} has no option {name}.")
    options = {
        "bootstrap_servers": [broker.strip() for broker in settings.brokers.split(",")],
        "client_id": "filterd",
        "allow_auto_create_topics": False,
        "bootstrap_timeout_ms": int(settings.connect_timeout * 1000),
        "reconnect_backoff_max_ms": 2000,
        "metrics_enabled": False,
        **ours,
    }
    for name, value in (settings.kafka | theirs).items():
        options[name] = _typed(name, value, kind.DEFAULT_CONFIG.get(name))
    try:
        return kind(**{name: options[name] for name in options if name in kind.DEFAULT_CONFIG})
    except (KafkaError, AssertionError, OSError, RuntimeError, TypeError, ValueError) as error:
        if isinstance(error, KafkaError) and not isinstance(error, KafkaConfigurationError):
            raise Unanswered(str(error)) from None
        raise FilterdError(f"kafka-python refuses its options: {error}") from None


def _typed(name: str, value: Any, default: Any) -> Any:
    """A variable is always a string, and this client wants the type of the option's default."""
    try:
        if name == "api_version":
            return tuple(map(int, value if isinstance(value, list) else str(value).split(".")))
        if type(default) in (bool, int, float):
            return msgspec.convert(value, type(default), strict=False)
    except ValueError as error:
        raise FilterdError(f"Bad value for the kafka-python option {name}. {error}.") from None
    return value


class _Listener(AsyncConsumerRebalanceListener):  # type: ignore[misc]
    """Runs on the consumer's I/O thread while the loop waits in `poll`, so it must await."""

    def __init__(self, member: Member, client: "KafkaPythonClient") -> None:
        self._member = member
        self._client = client

    async def on_partitions_assigned(self, assigned: Collection[Any]) -> None:
        self._member.assigned([each.partition for each in assigned])

    async def on_partitions_revoked(self, revoked: Collection[Any]) -> None:
        self._client.keep_rejoining()
        if offsets := self._member.revoked([each.partition for each in revoked]):
            # The commit's callback reports a failure.
            with suppress(KafkaError):
                await self._client.start_commit(offsets)

    async def on_partitions_lost(self, lost: Collection[Any]) -> None:
        self._client.keep_rejoining()
        self._member.lost([each.partition for each in lost])


class KafkaPythonClient:
    def __init__(self, settings: Settings, size_limit: int) -> None:
        self._topic = settings.input_topic
        self._member: Member
        # A topic and a future for each record that is not yet known to be delivered.
        self._sent: deque[tuple[str, Any]] = deque()
        producing = {"max_request_size": size_limit, "batch_size": min(size_limit, 65536)}
        self._producer = _open(KafkaProducer, settings, _PRODUCER | producing, settings.producer)
        consuming = {"group_id": settings.group}
        self._consumer = _open(KafkaConsumer, settings, _CONSUMER | consuming, settings.consumer)

    def subscribe(self, member: Member) -> None:
        self._member = member
        self._consumer.subscribe([self._topic], listener=_Listener(member, self))
        # Or the group's first assignment can come before the metadata, and be empty.
        self._consumer.partitions_for_topic(self._topic)

    def poll(self, timeout: float) -> list[Record]:
        try:
            fetched = self._consumer.poll(timeout * 1000)
        except CorruptRecordError as error:
            raise FilterdError(
                f"kafka-python cannot parse a record in {self._topic}: {error}. If a header's "
                "name is not UTF-8, --client confluent-kafka reads it."
            ) from None
        except RetriableError as error:
            log.warning("Reading %s: %s", self._topic, error)
            return []
        except KafkaError as error:
            raise FilterdError(f"Cannot read the topic {self._topic}: {error}") from None
        return [
            Record(each.partition, each.offset, each.timestamp, each.key, each.value, each.headers)
            for records in fetched.values()
            for each in records
        ]

    def send(self, topic: str, records: Iterator[Outgoing]) -> None:
        for value, key, headers in records:
            if headers:
                # This client reads a null header value but refuses to write one.
                headers = [(name, content or b"") for name, content in headers]
            try:
                self._sent.append((topic, self._producer.send(topic, value, key, headers)))
            except MessageSizeTooLargeError:
                raise TooLarge from None
            except KafkaError as error:
                raise Undelivered(topic, error) from None

    def flush(self, timeout: float) -> bool:
        # `flush` says nothing of failures, and raises when a batch was split. The futures know.
        with suppress(KafkaTimeoutError, UnknownError):
            self._producer.flush(timeout)
        while self._sent:
            topic, future = self._sent[0]
            if future.failed():
                raise Undelivered(topic, future.exception)
            if not future.succeeded():
                return False
            self._sent.popleft()
        return True

    def commit(self, offsets: Offsets) -> None:
        self.start_commit(offsets)

    def start_commit(self, offsets: Offsets) -> Any:
        positions = {
            TopicPartition(self._topic, partition): OffsetAndMetadata(offset)
            for partition, offset in offsets.items()
        }
        return self._consumer.commit_async(positions, self._committed)

    def keep_rejoining(self) -> None:
        """Work round a fault in kafka-python 3.0, which has no public call for this.

        When new partitions cause a rebalance and a poll times out in the middle of it, the
        client forgets that it was rejoining, and never reads again.
        """
        self._consumer._coordinator.request_rejoin()

    def close(self) -> None:
        self._consumer.close(autocommit=False)
        with suppress(KafkaError):
            self._producer.close(timeout=1)

    def _committed(self, offsets: object, result: object) -> None:
        if isinstance(result, Exception):
            self._member.commit_failed(str(result))


@contextmanager
def _asking() -> Iterator[None]:
    try:
        yield
    except KafkaError as error:
        raise Unanswered(str(error)) from None


class KafkaPythonCluster:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        patience = {"request_timeout_ms": int(settings.connect_timeout * 1000)}
        self._admin = _open(KafkaAdminClient, settings, patience, {})

    def topics(self) -> Collection[str]:
        with _asking():
            return list(self._admin.list_topics())

    def size_limit(self, topic: str) -> int:
        resource = ConfigResource(ConfigResourceType.TOPIC, topic)
        with _asking():
            answer = self._admin.describe_configs([resource], config_filter="all")
        try:
            return int(answer["topic"][topic]["max.message.bytes"]["value"])
        except KeyError:
            raise Unanswered("the topic's configuration is hidden") from None

    def committed(self, partitions: Collection[int]) -> Offsets:
        group = self._settings.group
        with _asking():
            answer = self._admin.list_group_offsets({group: self._named(partitions)})[group]
        return {asked.partition: at.offset for asked, at in answer.items() if at.offset >= 0}

    def edges(self, partitions: Collection[int], *, latest: bool) -> Offsets:
        edge = OffsetSpec.LATEST if latest else OffsetSpec.EARLIEST
        with _asking():
            answer = self._admin.list_partition_offsets(
                dict.fromkeys(self._named(partitions), edge), IsolationLevel.READ_COMMITTED
            )
        return {asked.partition: at.offset for asked, at in answer.items()}

    def close(self) -> None:
        self._admin.close()

    def _named(self, partitions: Collection[int]) -> list[Any]:
        return [TopicPartition(self._settings.input_topic, number) for number in partitions]


open_client = KafkaPythonClient
open_cluster = KafkaPythonCluster
