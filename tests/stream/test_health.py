import re
from pathlib import Path
from threading import Event

from filterd.model.file import STARTER
from filterd.policy.policy import Policy
from filterd.policy.service import Service
from filterd.settings import Settings
from filterd.stream.daemon import Daemon
from filterd.stream.health import Health
from filterd.web.app import create_app
from tests.broker.topics import eventually
from tests.policy.stated_model import StatedModel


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


def test_a_stuck_loop_fails_both_probes_until_it_moves(topics, start, monkeypatch):
    for limit in ("_STUCK_SECONDS", "_STALLED_SECONDS"):
        monkeypatch.setattr(f"filterd.stream.health.{limit}", 0.5)
    free, policy = Event(), Policy(StatedModel())
    policy.observer = lambda *_: free.wait(60)
    health = start(topics.settings(), policy).ready().daemon.health
    topics.send({"text": "hi"})
    assert eventually(health.why_dead) == "the loop is stuck"
    assert health.why_unready()
    free.set()
    eventually(lambda: not (health.why_dead() or health.why_unready()))


def test_the_manual_lists_every_metric_with_its_type(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/operations.md").read_text(encoding="utf-8")
    rules = tmp_path / "rules.toml"
    rules.write_text('[[rule]]\nname = "pest"\naction = "block"\nsenders = ["666"]\n')
    settings = Settings(candidate=str(STARTER), rules=str(rules))
    service = Service(settings)
    create_app(service, Daemon(settings, service).health, settings)
    assert dict(re.findall(r"^\| `(filterd_\w+)` \| (\w+) \|", manual, re.MULTILINE)) == {
        family.name + "_total" * (family.type == "counter"): family.type
        for family in service.registry.collect()
        if not family.name.startswith("process_")
    }
