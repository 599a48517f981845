"""What a gateway and an operator do with Kafka, written with no code of filterd's."""

import json
import time
import uuid
from contextlib import closing
from typing import Any, NamedTuple

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic

from filterd.settings import Settings

PARTITIONS = 4  # the embedded broker's fixed number


class Broker(NamedTuple):
    address: str
    embedded: Any = None
    why_embedded: str = ""


def eventually(check, seconds=60):
    """The first true result of `check`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"not true within {seconds} s"
        time.sleep(0.05)
    return result


class Topics:
    def __init__(self, broker, client_name, **configs):
        """`configs` holds Kafka's topic configuration, under `input`, `output` or `dead`."""
        self.broker = broker
        self.client_name = client_name
        self.group = f"test-{uuid.uuid4().hex[:8]}"
        self._connection = {"bootstrap.servers": broker.address, "log_level": 0}
        self.input, self.output, self.dead = (
            self._create(f"{self.group}-{role}", configs.get(role, {}))
            for role in ("input", "output", "dead")
        )

    def _create(self, name, config):
        if self.broker.embedded:
            self.broker.embedded.create_topic(name)
            return name
        admin = AdminClient(self._connection)
        admin.create_topics([NewTopic(name, PARTITIONS, config=config)])[name].result()
        eventually(lambda: name in admin.list_topics(timeout=30).topics)
        return name

    def add_partitions(self, count):
        admin, total = AdminClient(self._connection), PARTITIONS + count
        admin.create_partitions([NewPartitions(self.input, total)])[self.input].result()
        eventually(
            lambda: len(admin.list_topics(timeout=30).topics[self.input].partitions) == total
        )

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

    def _consumer(self):
        options = {"group.id": self.group, "enable.auto.commit": False, "fetch.wait.max.ms": 20}
        return closing(Consumer({**self._connection, **options}))

    def read(self, topic, at_least=0):
        """Every record in the topic, once it has this many."""
        partitions = [TopicPartition(topic, number, 0) for number in range(PARTITIONS)]
        with self._consumer() as consumer:

            def size():
                try:
                    return sum(consumer.get_watermark_offsets(p, 30)[1] for p in partitions)
                except KafkaException:  # a leader is being elected
                    return -1

            eventually(lambda: size() >= at_least)
            records, total = [], size()
            consumer.assign(partitions)
            eventually(
                lambda: records.extend(consumer.consume(50_000, 0.05)) or len(records) >= total
            )
        return records

    def decisions(self, at_least=0):
        return [json.loads(record.value()) for record in self.read(self.output, at_least)]

    def committed(self):
        """How many records of the input topic the group has committed."""
        partitions = [TopicPartition(self.input, number) for number in range(PARTITIONS)]
        with self._consumer() as consumer:
            return sum(max(each.offset, 0) for each in consumer.committed(partitions, 30))
