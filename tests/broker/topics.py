"""What a gateway and an operator do with Kafka, written with no code of filterd's."""

import json
import time
import uuid
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple

from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    KafkaError,
    KafkaException,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import (
    AclBinding,
    AclBindingFilter,
    AclOperation,
    AclPermissionType,
    AdminClient,
    NewPartitions,
    NewTopic,
    OffsetSpec,
    ResourcePatternType,
    ResourceType,
)

from filterd.settings import Settings
from tests.broker.apache import USER

ROLES = ("input", "output", "dead", "passed", "blocked", "review")
PARTITIONS = 4  # the embedded broker's fixed number


class Broker(NamedTuple):
    address: str
    embedded: Any = None
    why_embedded: str = ""


def eventually(check, seconds=60, pause=0.05):
    """The first true result of `check`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"not true within {seconds} s"
        time.sleep(pause)
    return result


def _await(futures):
    for future in futures.values():
        future.result()


class Topics:
    def __init__(self, broker, client_name, **configs):
        """`configs` holds Kafka's topic configuration, under the names in ROLES."""
        self.broker = broker
        self.client_name = client_name
        self.group = f"test-{uuid.uuid4().hex[:8]}"
        self._connection = {"bootstrap.servers": broker.address, "log_level": 0}
        self.partitions = PARTITIONS
        self._configs = configs
        self.input, self.output = self._create("input", "output")

    def __getattr__(self, role):
        """The other topics are made on first use: a broker slows down with every partition."""
        if role not in ROLES:
            raise AttributeError(role)
        setattr(self, role, *self._create(role))
        return getattr(self, role)

    def _create(self, *roles):
        names = [f"{self.group}-{role}" for role in roles]
        if self.broker.embedded:
            for name in names:
                self.broker.embedded.create_topic(name)
            return names
        admin = self.admin()
        wanted = [
            NewTopic(name, PARTITIONS, config=self._configs.get(role, {}))
            for name, role in zip(names, roles, strict=True)
        ]
        _await(admin.create_topics(wanted))

        def led():
            with suppress(KafkaException):
                return not any(self.length(name, admin) for name in names)

        eventually(led, pause=0.02)
        return names

    def admin(self):
        return AdminClient(self._connection)

    def add_partitions(self, count):
        admin, total = self.admin(), self.partitions + count
        _await(admin.create_partitions([NewPartitions(self.input, total)]))
        eventually(
            lambda: len(admin.list_topics(timeout=30).topics[self.input].partitions) == total
        )
        self.partitions = total

    @contextmanager
    def refusing_writes(self, topic):
        """Take away the logged-in user's permission to write to a topic."""
        admin = self.admin()
        subject = (ResourceType.TOPIC, topic, ResourcePatternType.LITERAL, f"User:{USER}", "*")
        denial = (*subject, AclOperation.WRITE, AclPermissionType.DENY)
        _await(admin.create_acls([AclBinding(*subject, AclOperation.ALL, AclPermissionType.ALLOW)]))
        _await(admin.create_acls([AclBinding(*denial)]))
        try:
            yield
        finally:
            _await(admin.delete_acls([AclBindingFilter(*denial)]))

    def expire(self, partition, before):
        """Do to the input topic what retention does."""
        admin = self.admin()
        _await(admin.delete_records([TopicPartition(self.input, partition, before)]))

    def forwarding(self):
        return {"passed_topic": self.passed, "blocked_topic": self.blocked}

    def table(self, **changes):
        """The daemon's settings for these topics, as a TOML file would hold them."""
        kafka = {}
        if self.broker.embedded and self.client_name == "kafka-python":
            kafka["api_version"] = "2.3"
        return {
            "brokers": self.broker.address,
            "input_topic": self.input,
            "output_topic": self.output,
            "group": self.group,
            "client": self.client_name,
            "listen": "127.0.0.1:0",
            "kafka": kafka,
            # A member hears of a rebalance at its next heartbeat.
            "consumer": {"heartbeat_interval_ms": 200, "session_timeout_ms": 6000},
            **changes,
        }

    def settings(self, **changes):
        return Settings(**self.table(**changes))

    def producer(self, **options):
        return Producer({**self._connection, "enable.idempotence": True, **options})

    def send(self, *values, options=None, **record):
        """Write to the input topic. A dict is sent as JSON, under its id as the key."""
        failures = []
        producer = self.producer(**{"message.max.bytes": 2**21, **(options or {})})
        producer.list_topics(self.input, timeout=30)
        for value in values:
            key = None
            if isinstance(value, dict):
                key = str(value["id"]) if "id" in value else None
                value = json.dumps(value, ensure_ascii=False).encode()
            producer.produce(
                self.input,
                value,
                on_delivery=lambda error, _: error and failures.append(error),
                **{"key": key, **record},
            )
        assert producer.flush(60) == 0
        assert not failures

    def fill(self, records, compression="none"):
        """Write a backlog of any size to the input topic, from values, keys and headers."""
        options = {"linger.ms": 50, "queue.buffering.max.kbytes": 65536}
        producer = self.producer(**options, **{"compression.type": compression})
        for value, key, headers in records:
            while True:
                with suppress(BufferError):
                    producer.produce(self.input, value, key, headers=headers)
                    break
                producer.poll(0.05)
        assert producer.flush(120) == 0

    def length(self, topic, admin):
        ends = {TopicPartition(topic, n): OffsetSpec.latest() for n in range(PARTITIONS)}
        return sum(end.result().offset for end in admin.list_offsets(ends).values())

    def _consumer(self):
        options = {"group.id": self.group, "enable.auto.commit": False, "fetch.wait.max.ms": 20}
        options |= {"enable.partition.eof": True, "fetch.queue.backoff.ms": 5}
        return closing(Consumer({**self._connection, **options}))

    def scan(self, topic):
        """The committed records that the topic has now."""
        with self._consumer() as consumer:
            consumer.assign([TopicPartition(topic, n, OFFSET_BEGINNING) for n in range(PARTITIONS)])
            unfinished, heard = set(range(PARTITIONS)), time.monotonic()
            while unfinished:
                assert time.monotonic() - heard < 60, f"{topic} cannot be read"
                for record in consumer.consume(50_000, 0.02):
                    heard = time.monotonic()
                    if not record.error():
                        yield record
                    elif record.error().code() == KafkaError._PARTITION_EOF:
                        unfinished.discard(record.partition())

    def read(self, topic, at_least=0):
        """Every committed record in the topic, once it has this many."""
        records = []

        def enough():
            records[:] = self.scan(topic)
            return len(records) >= at_least

        eventually(enough)
        return records

    def decisions(self, at_least=0):
        return [json.loads(record.value()) for record in self.read(self.output, at_least)]

    def committed(self):
        """How many records of the input topic the group has committed."""
        partitions = [TopicPartition(self.input, number) for number in range(self.partitions)]
        with self._consumer() as consumer:
            return sum(max(each.offset, 0) for each in consumer.committed(partitions, 30))
