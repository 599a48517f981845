"""Questions for the brokers, through kafka-python."""

from collections.abc import Collection
from typing import Any

from kafka import (
    IsolationLevel,
    KafkaAdminClient,
    OffsetSpec,
    TopicPartition,
)
from kafka.admin import ConfigResource, ConfigResourceType
from kafka.errors import NoError

from filterd.settings import Settings
from filterd.stream.client import (
    Checkpoint,
    Offsets,
    Unanswered,
)
from filterd.stream.kafka_python.handles import asking, open_handle, positions


class KafkaPythonCluster:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        patience = {"request_timeout_ms": int(settings.connect_timeout * 1000)}
        self._admin = open_handle(KafkaAdminClient, settings, patience, {})

    def topics(self) -> dict[str, int]:
        with asking():
            topics = self._admin.describe_topics()
        return {topic["name"]: len(topic["partitions"]) for topic in topics}

    def config(self, topic: str, name: str) -> str:
        resource = ConfigResource(ConfigResourceType.TOPIC, topic)
        with asking():
            answer = self._admin.describe_configs([resource], config_filter="all")
        try:
            return str(answer["topic"][topic][name]["value"])
        except KeyError:
            raise Unanswered("the topic's configuration is hidden") from None

    def committed(self, partitions: Collection[int]) -> Offsets:
        group = self._settings.group
        with asking():
            answer = self._admin.list_group_offsets({group: self._named(partitions)})[group]
        return {asked.partition: at.offset for asked, at in answer.items() if at.offset >= 0}

    def commit(self, offsets: Offsets) -> None:
        checkpoints = {partition: Checkpoint(offset) for partition, offset in offsets.items()}
        wanted = positions(self._settings.input_topic, checkpoints)
        with asking():
            for error in self._admin.alter_group_offsets(self._settings.group, wanted).values():
                if error is not NoError:
                    raise error()

    def edges(self, partitions: Collection[int], *, latest: bool) -> Offsets:
        edge = OffsetSpec.LATEST if latest else OffsetSpec.EARLIEST
        with asking():
            answer = self._admin.list_partition_offsets(
                dict.fromkeys(self._named(partitions), edge), IsolationLevel.READ_COMMITTED
            )
        return {asked.partition: at.offset for asked, at in answer.items()}

    def close(self) -> None:
        self._admin.close()

    def _named(self, partitions: Collection[int]) -> list[Any]:
        return [TopicPartition(self._settings.input_topic, number) for number in partitions]
