"""A Kafka broker inside this process: librdkafka's mock cluster.

It speaks the real protocol on a loopback port, but keeps only 5 MiB a partition, in memory.
"""

from confluent_kafka import Producer


class EmbeddedBroker:
    def __init__(self) -> None:
        # The cluster lives as long as the client that asked for it.
        self._owner = Producer({"test.mock.num.brokers": 1, "log_level": 0})
        (broker,) = self._owner.list_topics(timeout=10).brokers.values()
        self.address = f"{broker.host}:{broker.port}"

    def create_topic(self, name: str) -> None:
        """Make a topic of four partitions. Asking about one is the only way to."""
        self._owner.list_topics(name, timeout=10)

    def close(self) -> None:
        self._owner.close()
