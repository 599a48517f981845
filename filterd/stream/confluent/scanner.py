"""Reading a topic outside any group, with confluent-kafka."""

from typing import Any

from confluent_kafka import Consumer, KafkaError, TopicPartition

from filterd.settings import Settings
from filterd.stream.client import Offsets, Record, Unanswered
from filterd.stream.confluent.handles import asking, open_handle

_BATCH_RECORDS = 1000
_CONSUMER = {
    "enable.auto.commit": False,
    "auto.offset.reset": "earliest",
    "isolation.level": "read_committed",
    # Compaction and transactions leave gaps, so the last record does not tell where the end is.
    "enable.partition.eof": True,
    "fetch.queue.backoff.ms": 5,
    "queued.max.messages.kbytes": 4096,
}


class ConfluentScanner:
    def __init__(self, settings: Settings) -> None:
        self._topic = settings.input_topic
        self.positions: Offsets = {}
        # The client insists on a group's name, though it will not join.
        options = _CONSUMER | {"group.id": settings.group}
        self._consumer = open_handle(Consumer, settings, options, settings.consumer)

    def partitions(self) -> set[int]:
        with asking():
            topic = self._consumer.list_topics(self._topic, timeout=2).topics[self._topic]
        if topic.error:
            raise Unanswered(topic.error.str())
        return set(topic.partitions)

    def assign(self, starts: Offsets) -> None:
        self.positions |= starts
        self._consumer.assign([TopicPartition(self._topic, *at) for at in self.positions.items()])

    def poll(self, timeout: float) -> list[Record]:
        with asking():
            messages: list[Any] = self._consumer.consume(_BATCH_RECORDS, timeout)
        records, trouble = [], None
        for each in messages:
            error, partition, offset = each.error(), each.partition(), each.offset()
            if error is None:
                timestamp = each.timestamp()[1]
                records.append(Record(partition, offset, timestamp, each.key(), each.value(), None))
                self.positions[partition] = offset + 1
            elif error.code() == KafkaError._PARTITION_EOF:
                self.positions[partition] = offset
            else:
                trouble = error.str()
        if trouble and not records:
            raise Unanswered(trouble)
        return records

    def close(self) -> None:
        self._consumer.close()
