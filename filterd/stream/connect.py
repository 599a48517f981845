"""Opening the chosen client, after checking that there is something to work on."""

import uuid
from contextlib import ExitStack, closing, suppress
from importlib import import_module

from filterd.errors import FilterdError
from filterd.settings import Settings
from filterd.stream.client import Adapter, Cluster, Unanswered
from filterd.stream.secrets import without_secrets
from filterd.stream.start import fix_start, forwards

_ADAPTERS = {"confluent-kafka": "confluent", "kafka-python": "kafka_python"}
_ASSUMED_LIMIT = 1_000_000
# Room for a batch's header, which a broker counts and a client may not.
_BATCH_OVERHEAD = 128
# librdkafka accepts none beyond these.
_LOWEST_LIMIT, _HIGHEST_LIMIT = 1000, 10**9


class Connection:
    """Raises FilterdError on a bad option, an unreachable broker or a missing topic."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._adapter = adapter_for(settings)
        # The group's generation fences a process that was replaced, so the id need not outlive it.
        self._id = f"{settings.group}-{uuid.uuid4().hex}" if settings.exactly_once else None
        try:
            with closing(self.open_cluster()) as cluster, ExitStack() as on_error:
                partitions = _check_topics(cluster, settings)
                self._size_limit = _size_limit(cluster, settings)
                self.open_both()
                on_error.callback(self.reader.close)
                on_error.callback(self.writer.close)
                fix_start(cluster, settings, partitions)
                on_error.pop_all()
        except Unanswered as error:
            raise unreachable(error, settings) from None

    def open_cluster(self) -> Cluster:
        return self._adapter.open_cluster(self._settings)

    def open_both(self) -> None:
        with ExitStack() as on_error:
            self.reader = self._adapter.open_reader(self._settings)
            on_error.callback(self.reader.close)
            self.open_writer()
            on_error.pop_all()

    def open_writer(self) -> None:
        self.writer = self._adapter.open_writer(self._settings, self._size_limit, self._id)


def adapter_for(settings: Settings) -> Adapter:
    if "@" in settings.brokers:
        # Both clients would print it in every complaint.
        raise FilterdError("Give brokers as HOST:PORT. A login goes in the client's options.")
    return import_module(f"filterd.stream.{_ADAPTERS[settings.client]}")


def unreachable(error: Unanswered, settings: Settings) -> FilterdError:
    return FilterdError(
        f"Cannot reach Kafka at {settings.brokers}: {without_secrets(str(error), settings)}. "
        "Check that it is running, --brokers, and any TLS or SASL options."
    )


def _check_topics(cluster: Cluster, settings: Settings) -> range:
    """Returns the input topic's partitions."""
    known = cluster.topics()
    roles = {
        settings.input_topic: "input",
        settings.output_topic: "output",
        settings.dead_letter_topic: "dead-letter",
        settings.passed_topic: "passed",
        settings.blocked_topic: "blocked",
        settings.review_topic: "review",
    }
    if absent := [f"{roles[name]} topic {name}" for name in settings.topics if name not in known]:
        raise FilterdError(
            f"Kafka at {settings.brokers} has no {' and no '.join(absent)}, or none that this "
            "user may see. filterd does not create topics."
        )
    return range(known[settings.input_topic])


def _size_limit(cluster: Cluster, settings: Settings) -> int:
    """A record that the client refuses can be cut down; one that a broker refuses holds us up."""
    limits = {}
    for topic in settings.topics:
        # Asking takes a permission that the daemon can do without.
        with suppress(Unanswered):
            limits[topic] = int(cluster.config(topic, "max.message.bytes"))
    largest_input = limits.pop(settings.input_topic, 0)
    for topic, limit in limits.items():
        if limit < largest_input and forwards(settings):
            raise FilterdError(
                f"{settings.input_topic} takes records that are too large to forward. Raise "
                f"max.message.bytes of {topic} from {limit} to {largest_input}."
            )
    smallest = min(
        limits[topic] - _BATCH_OVERHEAD if topic in limits else _ASSUMED_LIMIT
        for topic in settings.topics[1:]
    )
    return min(max(smallest, _LOWEST_LIMIT), _HIGHEST_LIMIT)
