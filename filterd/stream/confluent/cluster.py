"""Questions for the brokers, through confluent-kafka."""

import time
from collections.abc import Collection
from functools import cached_property

from confluent_kafka import (
    Consumer,
    IsolationLevel,
    KafkaError,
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
from filterd.stream.confluent.handles import asking, checked, open_handle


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
        with asking():
            self._group.poll(0)
            answers = checked(self._group.committed(self._named(partitions), self._timeout))
        return {answer.partition: answer.offset for answer in answers if answer.offset >= 0}

    def commit(self, offsets: Offsets) -> None:
        topic = self._settings.input_topic
        wanted = [TopicPartition(topic, *position) for position in offsets.items()]
        with asking():
            checked(self._group.commit(offsets=wanted, asynchronous=False))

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
        # The admin client has no `close`; it ends with its last reference.
        del self._admin
        if "_group" in vars(self):
            self._group.close()

    @cached_property
    def _group(self) -> Consumer:
        """A consumer that never joins.

        The admin client's calls about a group crash the process when its coordinator restarts.
        """
        options = {
            "group.id": self._settings.group,
            "enable.auto.commit": False,
            # Or it would wait for other processes' open transactions.
            "isolation.level": "read_uncommitted",
            "log_level": 0,
        }
        return open_handle(Consumer, self._settings, options, {})

    def _named(self, partitions: Collection[int]) -> list[TopicPartition]:
        return [TopicPartition(self._settings.input_topic, number) for number in partitions]

    def _heard(self, error: KafkaError) -> None:
        if error.code() != KafkaError._ALL_BROKERS_DOWN:
            self._complaint = error
