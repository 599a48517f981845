"""Reloading, on real files and real models; and the candidate."""

import json
import re
import signal
import subprocess
import sys
import time
import urllib.request
from threading import Event, Thread

import pytest
from msgspec.structs import replace

from filterd.errors import FilterdError
from filterd.model.file import decode_model, encode_model, write_model
from filterd.model.model import Model
from filterd.policy import reloading, watched
from filterd.policy.message import Message
from filterd.policy.service import Service
from filterd.settings import Settings
from tests import samples
from tests.policy.stated_model import starter

HELLO = "See you at six"
PEST = '[[rule]]\nname = "pest"\naction = "block"\nsenders = { file = "list.txt" }\n'


def variant(**card):
    """The starter under another card, and so another id."""
    return encode_model(Model(starter().scorer, replace(starter().card, **card)))


@pytest.fixture(scope="module")
def usual():
    return variant(kinds=("marketing", *(f"kind{n}" for n in range(1, len(starter().kinds)))))


@pytest.fixture(scope="module")
def strict():
    """It blocks everything, and has other kinds."""
    return variant(block_from=1e-300, kinds=tuple(f"kind{n}" for n in range(len(starter().kinds))))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, usual):
    monkeypatch.setattr(watched, "SETTLE_SECONDS", 0.05)
    monkeypatch.setattr(reloading, "_LOOK_SECONDS", 0.01)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m").write_bytes(usual)
    (tmp_path / "rules.toml").write_text(PEST + 'keywords = ["six"]\n')
    (tmp_path / "list.txt").write_text("666\n13800138000\n")
    return tmp_path


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def action(service, sender=None):
    return service.policy.decide_at_once([Message(HELLO, sender=sender)], 0)[0].action


def metric(service, name, **labels):
    return service.registry.get_sample_value(f"filterd_{name}", labels)


def test_a_swapped_link_reloads_the_model_and_every_batch_has_one_model(folder, usual, strict):
    # As Kubernetes lays a volume out.
    for name, content in (("v1", usual), ("v2", strict)):
        (folder / name).mkdir()
        (folder / name / "m").write_bytes(content)
    (folder / "..data").symlink_to("v1")
    (folder / "link").symlink_to("..data/m")
    seen, finished = set(), Event()

    def traffic():
        while not finished.wait(0.001):
            decisions = service.policy.decide_at_once([Message(HELLO)] * 20, 0)
            seen.add(frozenset((decision.model, decision.action) for decision in decisions))

    with Service(Settings(model="link")) as service:
        (thread := Thread(target=traffic, daemon=True)).start()
        until(lambda: seen)
        (folder / "next").symlink_to("v2")
        (folder / "next").replace(folder / "..data")
        until(
            lambda: (
                len(seen) > 1 and metric(service, "reloads_total", file="model", result="loaded")
            )
        )
        finished.set()
        thread.join()
    old, new = decode_model(usual).id, decode_model(strict).id
    assert seen == {frozenset({(old, "pass")}), frozenset({(new, "block")})}
    assert [metric(service, "model_info", model=each) for each in (old, new)] == [None, 1]


def test_a_bad_model_is_refused_until_a_good_one_comes(folder, strict, caplog):
    bad = {
        "cut short": strict[: len(strict) // 2],
        "not a filterd model": b"",
        "corrupt": strict[:-1] + bytes([strict[-1] ^ 1]),
        "newer filterd": strict[:8] + b"\x63" + strict[9:],
        "No such file": None,
    }
    with Service(Settings(model="m")) as service:
        for cause, content in bad.items():
            caplog.clear()
            (folder / "m").unlink() if content is None else (folder / "m").write_bytes(content)
            until(lambda cause=cause: cause in caplog.text)
            assert (action(service), metric(service, "reload_failed", file="model")) == ("pass", 1)
        (folder / "m").write_bytes(strict)
        until(lambda: not metric(service, "reload_failed", file="model"))
        assert action(service) == "block"


def test_a_model_that_only_names_kinds_is_refused(folder, caplog):
    rows = [row for row in samples.rows(samples.ENGLISH) if row[1] != "ham"]
    with Service(Settings(model="m")) as service:
        write_model(samples.trained_on(rows, kinds_only=True).model, folder / "m")
        until(lambda: "would pass all spam" in caplog.text)
        assert metric(service, "reload_failed", file="model") == 1
        assert not service.policy.model.kinds_only


def test_a_reload_keeps_limits_and_reports(folder, usual):
    settings = Settings(model="m", feedback_file="reports", sender_limit=1)
    long = "See you at six by the old fountain"
    with Service(settings) as service:
        service.feedback.report(long, "spam")
        assert action(service, "a") == "pass"
        (folder / "m").write_bytes(variant(training={"note": "retrained"}))
        until(lambda: service.policy.model.id != decode_model(usual).id)
        decisions = service.policy.decide_at_once([Message(long), Message(HELLO, sender="a")], 0)
    assert [decision.reason for decision in decisions] == ["feedback", "flood"]


def test_a_changed_list_takes_effect(folder):
    with Service(Settings(model="m", rules="rules.toml")) as service:
        assert (action(service, "13800138000"), action(service, "777")) == ("block", "pass")
        (folder / "list.txt").write_text("666\n")
        until(lambda: action(service, "13800138000") == "pass")
        (folder / "list.txt").write_text("666\n777")
        until(lambda: action(service, "777") == "block")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("rules.toml", "", "is empty"),
        ("rules.toml", PEST[:-9], "half-saved"),
        ("rules.toml", PEST, "half-saved"),
        ("rules.toml", PEST + "patterns = ['(']", "not an RE2 pattern"),
        ("list.txt", "", "no entries"),
        ("list.txt", "666\n1380", "half-saved"),
    ],
)
def test_bad_rules_leave_the_old_in_force(folder, caplog, name, content, cause):
    with Service(Settings(model="m", rules="rules.toml")) as service:
        good = (folder / name).read_text()
        (folder / name).write_text(content)
        until(lambda: cause in caplog.text)
        assert action(service, "13800138000") == "block"
        assert metric(service, "reload_failed", file="rules") == 1
        (folder / name).write_text(good)
        until(lambda: not metric(service, "reload_failed", file="rules"))


def test_a_model_that_lacks_a_kind_waits_for_rules_that_fit(folder, strict, caplog):
    (folder / "rules.toml").write_text('thresholds.marketing = "pass"')
    with Service(Settings(model="m", rules="rules.toml")) as service:
        (folder / "m").write_bytes(strict)
        until(lambda: "'marketing', a kind that the model lacks" in caplog.text)
        assert action(service) == "pass"
        (folder / "rules.toml").write_text("thresholds.kind0 = 0")
        until(lambda: action(service) == "block")


def test_a_bad_file_at_the_start_is_an_error():
    with pytest.raises(FilterdError, match="not a filterd model"):
        Service(Settings(model="m", candidate="list.txt"))


def test_a_candidate_s_disagreements_are_counted_and_change_nothing(folder, strict):
    (folder / "c").write_bytes(strict)
    service = Service(Settings(model="m", candidate="c", rules="rules.toml", shadow=True))
    service.warm_up()
    messages = [Message(HELLO), Message(HELLO), Message(HELLO, sender="666")]
    decisions = service.policy.decide_at_once(messages, 0)
    service.count(decisions)
    assert [decision.shadow for decision in decisions] == ["pass", "pass", "block"]
    assert [
        metric(service, "candidate_decisions_total", action=ours, candidate_action=theirs)
        for ours in ("pass", "block")
        for theirs in ("pass", "block")
    ] == [0, 2, 0, 1]
    assert metric(service, "shadow_decisions_total", action="block", reason="rule:pest") == 1


def test_serve_answers_reloads_on_sighup_and_stops():
    command = [
        "filterd",
        "serve",
        "--listen",
        "127.0.0.1:0",
        "--model",
        "m",
        "--rules",
        "rules.toml",
        "--feedback-file",
        "reports.jsonl",
    ]
    with subprocess.Popen([sys.executable, "-m", *command], stderr=subprocess.PIPE, text=True) as p:

        def logged(pattern):
            return next(filter(None, (re.search(pattern, line) for line in p.stderr)))[0]

        try:
            request = urllib.request.Request(
                logged(r"http://\S+") + "/v1/check",
                json.dumps({"payload": HELLO.encode().hex(), "sender": "666"}).encode(),
                {"Content-Type": "application/json"},
            )
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                request
            ) as answer:
                assert json.load(answer)["reason"] == "rule:pest"
            p.send_signal(signal.SIGHUP)
            assert logged("Loaded model")
        finally:
            p.terminate()
    assert p.returncode == 0
