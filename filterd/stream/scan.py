"""Reading the input topic as far as it goes now, without disturbing any group."""

import time
from collections.abc import Iterator
from contextlib import closing

from filterd.errors import FilterdError
from filterd.settings import Settings
from filterd.stream.client import Cluster, Offsets, Record, Scanner, Unanswered
from filterd.stream.connect import adapter_for, unreachable

POLL_SECONDS = 0.1


def extent(cluster: Cluster, settings: Settings) -> tuple[Offsets, Offsets]:
    """Where each partition begins, and where it ends."""
    topic = settings.input_topic
    if not (count := cluster.topics().get(topic)):
        raise FilterdError(
            f"Kafka at {settings.brokers} has no topic {topic}, or none that this user may see. "
            "filterd does not create topics."
        )
    return cluster.edges(range(count), latest=False), cluster.edges(range(count), latest=True)


def scan(scanner: Scanner, starts: Offsets, ends: Offsets, patience: float) -> Iterator[Record]:
    """May go a little past the ends. Raises `Unanswered` after `patience` seconds of nothing."""
    scanner.assign(starts)
    heard, trouble = time.monotonic(), "no records came"
    while any(scanner.positions[number] < end for number, end in ends.items()):
        try:
            if records := scanner.poll(POLL_SECONDS):
                yield from records
                heard = time.monotonic()
        except Unanswered as error:
            trouble = str(error)
        if time.monotonic() - heard > patience:
            raise Unanswered(trouble)


def latest_records(settings: Settings, most: int) -> Iterator[Record]:
    """About the last `most`, from each partition by its share. Raises FilterdError."""
    adapter = adapter_for(settings)
    try:
        with closing(adapter.open_cluster(settings)) as cluster:
            starts, ends = extent(cluster, settings)
        share = min(most / max(sum(ends.values()) - sum(starts.values()), 1), 1)
        starts = {n: end - round((end - starts[n]) * share) for n, end in ends.items()}
        with closing(adapter.open_scanner(settings)) as scanner:
            yield from scan(scanner, starts, ends, settings.connect_timeout)
    except Unanswered as error:
        raise unreachable(error, settings) from None
