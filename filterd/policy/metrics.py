"""Counting decisions for Prometheus, a batch at a time."""

import collections
import threading
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from prometheus_client import CollectorRegistry, Counter
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from filterd.policy.decision import Decision
from filterd.policy.feedback.feedback import Feedback
from filterd.policy.message import Cause
from filterd.policy.traffic.campaigns import Campaigns

_outcome = attrgetter("action", "reason", "category", "cause", "shadow")
_UNSCORED = frozenset({"too_long", "unreadable"})


class BatchHistogram(Collector):
    """A histogram that takes an array. The library's own takes a lock for every value."""

    def __init__(
        self, name: str, meaning: str, bounds: Sequence[float], registry: CollectorRegistry
    ) -> None:
        self._name = name
        self._meaning = meaning
        self._bounds = np.array(bounds, dtype=np.float64)
        self._writing = threading.Lock()
        # Replaced whole, so that a scrape sees counts and sum that agree.
        self._state = (np.zeros(len(bounds) + 1, dtype=np.int64), 0.0)
        registry.register(self)

    def observe(self, values: NDArray[np.float64]) -> None:
        added = np.bincount(self._bounds.searchsorted(values), minlength=self._bounds.size + 1)
        added_total = float(values.sum())
        with self._writing:
            counts, total = self._state
            self._state = (counts + added, total + added_total)

    def collect(self) -> Iterator[HistogramMetricFamily]:
        counts, total = self._state
        bounds = [*map(str, self._bounds.tolist()), "+Inf"]
        buckets = list(zip(bounds, counts.cumsum().tolist(), strict=True))
        yield HistogramMetricFamily(self._name, self._meaning, buckets=buckets, sum_value=total)


class StateMetrics(Collector):
    """Read at each scrape, so they cost the traffic nothing."""

    def __init__(self, campaigns: Campaigns, feedback: Feedback) -> None:
        self._campaigns = campaigns
        self._feedback = feedback

    def collect(self) -> Iterator[Metric]:
        campaigns, feedback = self._campaigns, self._feedback
        yield GaugeMetricFamily("filterd_campaigns", "Current campaigns.", campaigns.count())
        named = CounterMetricFamily(
            "filterd_campaign_messages", "Messages that named a campaign.", labels=["action"]
        )
        for action, count in campaigns.actions.items():
            named.add_metric([action], count)
        yield named
        reports = GaugeMetricFamily(
            "filterd_feedback_reports", "Reports in force.", labels=["label"]
        )
        for label, count in feedback.counts().items():
            reports.add_metric([label], count)
        yield reports
        yield CounterMetricFamily(
            "filterd_feedback_refused", "Stored records that were not used.", feedback.refused
        )
        yield GaugeMetricFamily(
            "filterd_feedback_failing", "Whether new reports cannot be read.", feedback.failing
        )


class DecisionMetrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        self._decisions = Counter(
            "filterd_decisions",
            "Decisions made.",
            ["action", "reason", "category"],
            registry=registry,
        )
        self._unreadable = Counter(
            "filterd_unreadable_records",
            "Records that were no message.",
            ["cause"],
            registry=registry,
        )
        self._scores = BatchHistogram(
            "filterd_score",
            "The model's probability of spam.",
            [0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99],
            registry,
        )
        self._shadow = Counter(
            "filterd_shadow_decisions",
            "In shadow mode, the actions that would have been taken.",
            ["action", "reason"],
            registry=registry,
        )
        # A series that starts at zero lets `rate()` see its first step.
        self._passes = self._decisions.labels("pass", "model", "")
        self._decisions.labels("block", "model", "")
        for cause in get_args(Cause):
            self._unreadable.labels(cause)

    def count(self, decisions: Sequence[Decision]) -> None:
        # Most decisions are plain passes, which need no sorting by labels.
        others = [
            each
            for each in decisions
            if each.reason != "model" or each.action != "pass" or each.category or each.shadow
        ]
        self._passes.inc(len(decisions) - len(others))
        scored = decisions
        for outcome, count in collections.Counter(map(_outcome, others)).items():
            action, reason, category, cause, shadow = outcome
            self._decisions.labels(action, reason, category or "").inc(count)
            if shadow:
                self._shadow.labels(shadow, reason).inc(count)
            if cause:
                self._unreadable.labels(cause).inc(count)
            if reason in _UNSCORED and scored is decisions:
                scored = [each for each in decisions if each.reason not in _UNSCORED]
        self._scores.observe(np.fromiter([each.score for each in scored], np.float64, len(scored)))
