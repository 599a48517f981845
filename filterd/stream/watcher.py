"""Asking the brokers how far behind the group is, and what retention took before it was read.

This runs beside the loop, because the lag matters most when the loop is held up.
"""

import logging
from collections.abc import Callable
from contextlib import closing
from threading import Event

from filterd.stream.client import Cluster, Offsets
from filterd.stream.health import Health
from filterd.stream.metrics import StreamMetrics
from filterd.stream.progress import Gap, Progress

log = logging.getLogger(__name__)

_EVERY_SECONDS = 2
_PAUSE_SECONDS = 1


class Watcher:
    def __init__(
        self,
        open_cluster: Callable[[], Cluster],
        progress: Progress,
        metrics: StreamMetrics,
        health: Health,
    ) -> None:
        self._open_cluster = open_cluster
        self._progress = progress
        self._metrics = metrics
        self._health = health
        self._shown: frozenset[int] = frozenset()
        self._counted_until: Offsets = {}

    def run(self, until: Event) -> None:
        while not until.wait(_PAUSE_SECONDS):
            # A new client after each failure: one that has seen an outage may never answer again.
            try:
                with closing(self._open_cluster()) as cluster:
                    self._look(cluster)
                    while not until.wait(_EVERY_SECONDS):
                        self._look(cluster)
            # Whatever a client raises, this thread goes on: readiness depends on it.
            except Exception as error:
                log.warning("Cannot read the consumer lag: %s", error)

    def _look(self, cluster: Cluster) -> None:
        assignment = self._progress.assignment
        for partition in self._shown - assignment:
            self._metrics.lag.remove_by_labels({"partition": str(partition)})
        self._shown = assignment
        gaps = self._progress.gaps.copy()
        # A spare process has no partition, and still wants to know that Kafka is there.
        partitions = assignment.union(gap.partition for gap in gaps) or {0}
        ends = cluster.edges(partitions, latest=True)
        starts = cluster.edges(partitions, latest=False)
        committed = cluster.committed(partitions)
        self._health.heard_from_brokers()
        for partition in assignment:
            done = max(starts[partition], committed.get(partition, 0))
            self._metrics.lag.labels(partition).set(max(ends[partition] - done, 0))
        for gap in gaps:
            self._count_expired(gap, starts[gap.partition])
            self._progress.gaps.popleft()
        # Where retention took everything, no later record shows the gap.
        for partition, offset in self._progress.idle_at.items():
            if partition in starts:
                self._count_expired(Gap(partition, offset, starts[partition]), starts[partition])

    def _count_expired(self, gap: Gap, log_start: int) -> None:
        first = max(gap.first, self._counted_until.get(gap.partition, 0))
        end = min(gap.end, log_start)
        if first < end:
            self._counted_until[gap.partition] = end
            self._metrics.expired.inc(end - first)
            log.error(
                "Retention removed offsets %d to %d of partition %d before they were read.",
                *(first, end - 1, gap.partition),
            )
