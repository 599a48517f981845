import re
from pathlib import Path

from filterd.policy.service import Service
from filterd.settings import Settings
from filterd.stream.daemon import Daemon
from filterd.stream.health import Health


def test_health_follows_the_daemon_s_life():
    now = 0
    health = Health(lambda: now)

    def answers():
        return health.why_dead(), health.why_unready()

    now = 500
    assert answers() == (None, "starting")
    health.heard_from_brokers()
    health.polled()
    assert answers() == (None, "joining the consumer group")
    health.in_group = True
    assert answers() == (None, None)
    now += 100
    health.awaited_delivery()
    assert answers() == (None, "the brokers do not answer")
    health.heard_from_brokers()
    assert answers() == (None, "decisions are not being delivered")
    health.polled()
    health.interrupted()
    assert answers() == (None, "decisions are not being delivered")
    health.recovered()
    assert answers() == (None, None)
    now += 61
    assert answers() == (None, "the brokers do not answer")
    for _ in range(13):
        health.heard_from_brokers()
        assert health.why_dead() is None
        now += 5
    assert health.why_dead() == "the loop is stuck"
    health.stopping = True
    assert health.why_unready() == "stopping"


def test_the_manual_lists_every_metric_with_its_type():
    manual = (Path(__file__).parents[2] / "docs/operations.md").read_text(encoding="utf-8")
    service = Service(Settings())
    Daemon(Settings(), service)
    assert dict(re.findall(r"^\| `(filterd_\w+)` \| (\w+) \|", manual, re.MULTILINE)) == {
        family.name + "_total" * (family.type == "counter"): family.type
        for family in service.registry.collect()
        if not family.name.startswith("process_")
    }
