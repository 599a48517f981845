"""Asking the brokers how far behind the group is.

This runs beside the loop, because the lag matters most when the loop is held up.
"""

import logging
from collections.abc import Callable, Collection
from contextlib import closing
from threading import Event

from filterd.stream.client import Cluster
from filterd.stream.health import Health
from filterd.stream.metrics import StreamMetrics

log = logging.getLogger(__name__)

_EVERY_SECONDS = 2


def watch_lag(
    cluster: Cluster,
    assignment: Callable[[], Collection[int]],
    metrics: StreamMetrics,
    health: Health,
    until: Event,
) -> None:
    shown: set[int] = set()
    with closing(cluster):
        while not until.wait(_EVERY_SECONDS):
            partitions = assignment()
            for partition in shown.difference(partitions):
                metrics.lag.remove_by_labels({"partition": str(partition)})
            shown = set(partitions)
            try:
                # A spare process has no partition, and still wants to know that Kafka is there.
                lags = _lags(cluster, partitions or [0])
            # Whatever a client raises, this thread goes on: readiness depends on it.
            except Exception as error:
                log.warning("Cannot read the consumer lag: %s", error)
            else:
                health.heard_from_brokers()
                for partition in shown.intersection(lags):
                    metrics.lag.labels(partition).set(lags[partition])


def _lags(cluster: Cluster, partitions: Collection[int]) -> dict[int, int]:
    ends = cluster.edges(partitions, latest=True)
    starts = cluster.edges(partitions, latest=False)
    committed = cluster.committed(partitions)
    return {
        partition: max(end - max(starts[partition], committed.get(partition, 0)), 0)
        for partition, end in ends.items()
    }
