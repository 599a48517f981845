"""Opening the chosen client, after checking that there is something to work on."""

from contextlib import ExitStack, suppress
from importlib import import_module

from filterd.errors import FilterdError
from filterd.settings import Settings
from filterd.stream.client import Adapter, Client, Cluster, Unanswered

_ADAPTERS = {"confluent-kafka": "confluent", "kafka-python": "kafka_python"}
_LARGEST_RECORD = 1_000_000
# Room for a batch's header, which a broker counts and a client may not.
_BATCH_OVERHEAD = 128
_SMALLEST_LIMIT = 1000  # librdkafka accepts none lower


def connect(settings: Settings) -> tuple[Client, Cluster]:
    """Raises FilterdError on a bad option, an unreachable broker or a missing topic."""
    adapter: Adapter = import_module(f"filterd.stream.{_ADAPTERS[settings.client]}")
    try:
        with ExitStack() as on_error:
            cluster = adapter.open_cluster(settings)
            on_error.callback(cluster.close)
            _check_topics(cluster, settings)
            client = adapter.open_client(settings, _size_limit(cluster, settings))
            on_error.pop_all()
    except Unanswered as error:
        raise FilterdError(
            f"Cannot reach Kafka at {settings.brokers}: {error}. Check that it is running, "
            "--brokers, and any TLS or SASL options."
        ) from None
    return client, cluster


def _check_topics(cluster: Cluster, settings: Settings) -> None:
    known = cluster.topics()
    roles = zip(("input", "output", "dead-letter"), settings.topics, strict=False)
    if absent := [f"{role} topic {topic}" for role, topic in roles if topic not in known]:
        raise FilterdError(
            f"Kafka at {settings.brokers} has no {' and no '.join(absent)}, or none that this "
            "user may see. filterd does not create topics."
        )


def _size_limit(cluster: Cluster, settings: Settings) -> int:
    """A record that the client refuses can be cut down; one that a broker refuses stops us."""
    limit = _LARGEST_RECORD
    for topic in settings.topics[1:]:
        # Asking takes a permission that the daemon can do without.
        with suppress(Unanswered):
            limit = min(limit, cluster.size_limit(topic) - _BATCH_OVERHEAD)
    return max(limit, _SMALLEST_LIMIT)
