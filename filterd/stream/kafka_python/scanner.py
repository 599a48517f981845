"""Reading a topic outside any group, with kafka-python."""

from kafka import KafkaConsumer, TopicPartition

from filterd.settings import Settings
from filterd.stream.client import Offsets, Record
from filterd.stream.kafka_python.batches import read_any_header_name
from filterd.stream.kafka_python.handles import asking, open_handle
from filterd.stream.kafka_python.reader import CONSUMER

# So that a report in an added partition is not long unread.
_CONSUMER = CONSUMER | {"metadata_max_age_ms": 2000}


class KafkaPythonScanner:
    def __init__(self, settings: Settings) -> None:
        read_any_header_name()
        self._topic = settings.input_topic
        self.positions: Offsets = {}
        self._consumer = open_handle(KafkaConsumer, settings, _CONSUMER, settings.consumer)

    def partitions(self) -> set[int]:
        with asking():
            known = set(self._consumer.partitions_for_topic(self._topic))
            # That answer may be from memory, and this one shows that the brokers are there.
            self._consumer.end_offsets([TopicPartition(self._topic, 0)], timeout_ms=2000)
        return known

    def assign(self, starts: Offsets) -> None:
        self.positions |= starts
        self._consumer.assign([TopicPartition(self._topic, number) for number in self.positions])
        for number, offset in self.positions.items():
            self._consumer.seek(TopicPartition(self._topic, number), offset)

    def poll(self, timeout: float) -> list[Record]:
        with asking():
            fetched = self._consumer.poll(timeout * 1000)
            for each in self._consumer.assignment():
                # It is unknown while the client looks for a partition's beginning.
                if position := self._consumer.position(each, timeout_ms=0):
                    self.positions[each.partition] = position
        return [
            Record(each.partition, each.offset, each.timestamp, each.key, each.value, None)
            for records in fetched.values()
            for each in records
        ]

    def close(self) -> None:
        self._consumer.close(autocommit=False)
