"""Questions for the brokers, through confluent-kafka."""

import time
from collections.abc import Collection

from confluent_kafka import (
    ConsumerGroupTopicPartitions,
    IsolationLevel,
    KafkaError,
    KafkaException,
    TopicPartition,
)
from confluent_kafka.admin import (  # type: ignore[attr-defined]
    AdminClient,
    ConfigResource,
    OffsetSpec,
    ResourceType,
)

from filterd.settings import Settings
from filterd.stream.client import Offsets, Unanswered
from filterd.stream.confluent.handles import asking, open_handle


class ConfluentCluster:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._timeout = settings.connect_timeout
        self._complaint: KafkaError | None = None
        # Its log would only repeat the consumer's.
        self._admin = open_handle(
            AdminClient, settings, {"log_level": 0, "error_cb": self._heard}, {}
        )

    def topics(self) -> dict[str, int]:
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                with asking():
                    topics = self._admin.list_topics(timeout=self._timeout / 4).topics
                return {name: len(topic.partitions) for name, topic in topics.items()}
            except Unanswered:
                self._admin.poll(0)
                # The call says only that it timed out. The error callback has heard why.
                complaint = self._complaint
                refused = complaint and complaint.code() == KafkaError._AUTHENTICATION
                if refused or time.monotonic() > deadline:
                    raise Unanswered(complaint.str() if complaint else "no answer") from None

    def config(self, topic: str, name: str) -> str:
        resource = ConfigResource(ResourceType.TOPIC, topic)
        with asking():
            cluster = self._admin.list_topics(topic, timeout=self._timeout)
            if cluster.controller_id not in cluster.brokers:
                # As on the embedded broker. The client would spend its time-out waiting for one.
                raise Unanswered("the cluster names no controller")
            answers = self._admin.describe_configs([resource], request_timeout=self._timeout)
            return str(answers[resource].result()[name].value)

    def committed(self, partitions: Collection[int]) -> Offsets:
        group = self._settings.group
        question = ConsumerGroupTopicPartitions(group, self._named(partitions))
        with asking():
            answers = self._admin.list_consumer_group_offsets(
                [question], request_timeout=self._timeout
            )
            results = answers[group].result().topic_partitions
        return {result.partition: result.offset for result in results if result.offset >= 0}

    def commit(self, offsets: Offsets) -> None:
        group, topic = self._settings.group, self._settings.input_topic
        wanted = [TopicPartition(topic, *position) for position in offsets.items()]
        with asking():
            answers = self._admin.alter_consumer_group_offsets(
                [ConsumerGroupTopicPartitions(group, wanted)], request_timeout=self._timeout
            )
            for result in answers[group].result().topic_partitions:
                if result.error:
                    raise KafkaException(result.error)

    def edges(self, partitions: Collection[int], *, latest: bool) -> Offsets:
        # Connection errors queue up until they are heard.
        self._admin.poll(0)
        edge = OffsetSpec.latest() if latest else OffsetSpec.earliest()  # type: ignore[no-untyped-call]
        with asking():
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
