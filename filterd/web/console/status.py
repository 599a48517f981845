"""What the console shows of a running service. Its counts are the metrics' own."""

import time
from collections import Counter, defaultdict
from typing import Any

from prometheus_client.samples import Sample

from filterd.policy.service import Service
from filterd.settings import Settings


def status(service: Service, settings: Settings) -> dict[str, Any]:
    samples: defaultdict[str, list[Sample]] = defaultdict(list)
    for family in service.registry.collect():
        for sample in family.samples:
            samples[sample.name].append(sample)
    decisions, lags = samples["filterd_decisions_total"], samples["filterd_consumer_lag"]
    # Shadow mode is for seeing what would be blocked.
    actions = samples["filterd_shadow_decisions_total"] if settings.shadow else decisions
    arbiter = service.policy.arbiter
    return {
        "time": time.time(),
        "shadow": settings.shadow,
        "shows_text": settings.console_text,
        "blocks_campaigns": settings.block_campaigns,
        "actions": _totals(actions, "action"),
        "reasons": _totals(decisions, "reason"),
        "categories": _totals(decisions, "category"),
        "lag": sum(sample.value for sample in lags) if lags else None,
        "campaigns": service.campaigns(),
        "reports": service.feedback.counts() if service.feedback.is_on else None,
        "reports_failing": service.feedback.failing,
        "in_use": service.in_use(),
        "refused": list(_totals(samples["filterd_reload_failed"], "file")),
        "kinds": arbiter.model.kinds,
        "block_from": arbiter.block_from,
        "review_from": arbiter.review_from,
        # Without their entries, which may be people's numbers.
        "rules": [
            {
                "name": rule.name,
                "allows": rule.allows,
                "conditions": {name: len(entries) for name, entries in rule.conditions.items()},
            }
            for rule in arbiter.rulebook.rules
        ],
        "thresholds": {
            **dict.fromkeys(settings.pass_categories, "pass"),
            **arbiter.rulebook.thresholds,
        },
        "channels": arbiter.rulebook.channels,
    }


def _totals(samples: list[Sample], label: str) -> dict[str, int]:
    """By one label's value, largest first."""
    totals: Counter[str] = Counter()
    for sample in samples:
        if sample.labels[label] and sample.value:
            totals[sample.labels[label]] += int(sample.value)
    return dict(totals.most_common())
