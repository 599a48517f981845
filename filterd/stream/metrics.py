"""What the Kafka loop tells Prometheus, beside the decisions' own counts."""

import time
from collections.abc import Sequence

import numpy as np
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from filterd.policy.metrics import BatchHistogram
from filterd.stream.client import Record


class StreamMetrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        self.tombstones = Counter(
            "filterd_tombstones", "Records with no value, skipped.", registry=registry
        )
        self.oversized = Counter(
            "filterd_oversized_records",
            "Decisions and dead letters that were cut down to fit their topic.",
            ["topic"],
            registry=registry,
        )
        self.failed_commits = Counter(
            "filterd_failed_commits", "Offset commits that failed.", registry=registry
        )
        self.unforwarded = Counter(
            "filterd_unforwarded_records",
            "Records too large for the passed, blocked or review topic.",
            registry=registry,
        )
        self.expired = Counter(
            "filterd_expired_records",
            "Offsets that retention removed before they were read.",
            registry=registry,
        )
        self.retries = Counter(
            "filterd_retries",
            "Times that a refused write or a failed transaction was tried again.",
            registry=registry,
        )
        self.lag = Gauge(
            "filterd_consumer_lag",
            "Records past the committed offset, in each partition that this process reads.",
            ["partition"],
            registry=registry,
        )
        self.ready = Gauge("filterd_ready", "Whether /readyz answers 200.", registry=registry)
        self._batch_seconds = Histogram(
            "filterd_batch_seconds",
            "Time to decode, decide and queue one batch.",
            buckets=[0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 1],
            registry=registry,
        )
        self._delay = BatchHistogram(
            "filterd_delay_seconds",
            "Time from a message's timestamp until its decision is queued for sending.",
            [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600],
            registry,
        )

    def count(self, records: Sequence[Record], seconds: float) -> None:
        self._batch_seconds.observe(seconds)
        stamps = np.array([record.timestamp for record in records], dtype=np.float64)
        # A producer's clock may be ahead of ours.
        self._delay.observe(np.maximum(time.time() - stamps[stamps >= 0] / 1000, 0))
