"""`filterd run` and `filterd demo`, as processes, with the starter model."""

import json
import os
import re
import signal
import time
from contextlib import closing
from itertools import groupby

from msgspec.structs import replace

import filterd
from filterd.model.file import STARTER, write_model
from filterd.model.model import Model
from filterd.stream.embedded import EmbeddedBroker
from tests.broker.topics import Broker, Topics, eventually
from tests.web.fetch import get


def test_the_corpora_get_the_same_decisions_from_kafka_as_from_score(
    real_broker, topics, corpora, cli, spawn
):
    expected = {}
    for name, rows in [("zh-inbox", 1303), ("uci-sms", 1969)]:
        path = corpora / name / "test.tsv"
        lines = path.read_text(encoding="utf-8").split("\n")[1:-1]
        scored = [json.loads(line) for line in cli("score", path).stdout.splitlines()]
        assert len(lines) == len(scored) == rows
        ids = [f"{name}/{decision['id']}" for decision in scored]
        expected |= {id_: d | {"id": id_} for id_, d in zip(ids, scored, strict=True)}
        texts = [line.partition("\t")[2] for line in lines]
        topics.send(*({"id": id_, "text": text} for id_, text in zip(ids, texts, strict=True)))
    daemon = spawn(topics.table())
    topics.decisions(len(expected))
    daemon.terminate()
    assert daemon.wait(60) == 0

    decisions = topics.decisions()
    assert {decision["id"]: decision for decision in decisions} == expected
    assert len(decisions) == topics.committed() == 1303 + 1969
    assert {decision["action"] for decision in decisions} == {"block", "pass"}


def test_an_operator_s_view(topics, spawn):
    variables = {**os.environ, "FILTERD_BLOCK_FROM": "1", "FILTERD_GROUP": "overruled"}
    daemon = spawn(topics.table(), "--group", topics.group, env=variables)
    url = daemon.url
    daemon.await_ready()
    assert get(f"{url}/healthz") == (200, "ok\n")
    texts = [b"private", b"", b"\\u0000", b"\\ud83d", b"\xff", b"private " * 9000]
    topics.send(*(b'{"text":"%b"}' % text for text in texts), b"private", partition=0)

    eventually(lambda: daemon.total("filterd_delay_seconds_count") == 7)
    assert daemon.total("filterd_decisions_total", action="pass", reason="model") == 5
    assert daemon.total("filterd_decisions_total", action="block", reason="too_long") == 1
    assert daemon.total("filterd_decisions_total", action="pass", reason="unreadable") == 1
    assert daemon.total("filterd_score_count") == 5
    assert 0 < daemon.total("filterd_batch_seconds_sum") < daemon.total("filterd_delay_seconds_sum")
    assert daemon.total("filterd_model_info", model=filterd.load().id) == 1
    assert daemon.total("filterd_ready") == 1
    assert "private" not in get(f"{url}/metrics")[1]

    daemon.send_signal(signal.SIGINT)
    assert daemon.wait(60) == 0
    assert topics.committed() == 7
    assert "private" not in daemon.log
    assert daemon.log.endswith("Stopped.\n")


def test_reloads_under_traffic_lose_nothing_and_a_half_copied_model_is_refused(
    broker, spawn, tmp_path
):
    topics = Topics(broker, "confluent-kafka")
    starter = filterd.load()
    other = write_model(
        Model(starter.scorer, replace(starter.card, block_from=0.77)), tmp_path / "other"
    )
    (tmp_path / "half").write_bytes(STARTER.read_bytes()[:100_000])
    link = tmp_path / "model"
    link.symlink_to(STARTER)
    daemon = spawn(topics.table(model=str(link)))
    daemon.await_ready()
    sent = 0

    def send_until(name, **labels):
        nonlocal sent
        deadline = time.monotonic() + 60
        done = False
        while not done:
            assert time.monotonic() < deadline
            done = daemon.total(name, **labels)
            topics.send(*({"id": sent + n, "text": "hi"} for n in range(50)), key="k")
            sent += 50
        topics.decisions(sent)

    def swap(target):
        (tmp_path / "next").symlink_to(tmp_path / target)
        (tmp_path / "next").replace(link)

    send_until("filterd_model_info", model=starter.id)
    swap("half")
    send_until("filterd_reload_failed", file="model")
    swap("other")
    daemon.send_signal(signal.SIGHUP)
    send_until("filterd_model_info", model=other.id)
    decisions = topics.decisions()
    assert [decision["id"] for decision in decisions] == list(range(sent))
    assert [model for model, _ in groupby(d["model"] for d in decisions)] == [starter.id, other.id]


def test_a_stop_has_a_deadline_when_kafka_is_away(spawn):
    with closing(EmbeddedBroker()) as embedded:
        topics = Topics(Broker(embedded.address, embedded), "confluent-kafka")
        # The last commit would wait this long for the group's coordinator.
        daemon = spawn(topics.table(stop_timeout=1, consumer={"session_timeout_ms": 100_000}))
        topics.send({"text": "hi"})
        topics.decisions(1)
    eventually(lambda: "Connection refused" in daemon.log or "Disconnected" in daemon.log)
    daemon.terminate()
    assert daemon.wait(30) == 1
    assert "filterd: Stopped after waiting 1 s for Kafka" in daemon.log


def test_a_failed_start_ends_in_one_plain_line(topics, spawn):
    daemon = spawn(topics.table(), "--input-topic", "absent")
    assert daemon.wait(60) == 1
    _serving, complaint = daemon.log.splitlines()
    assert re.match(r"filterd: Kafka at \S+ has no input topic absent", complaint)


def test_the_demo_shows_decisions_and_a_rate(cli, tmp_path):
    done = cli("demo", cwd=tmp_path, env={**os.environ, "COLUMNS": "200"}, timeout=180)
    assert (done.returncode, done.stderr) == (0, "")
    for action, words in [
        ("pass", "周五晚上的高铁"),
        ("block", "无抵押贷款"),
        ("pass", "ten minutes late"),
        ("block", "cash prize"),
    ]:
        assert re.search(rf"^ *{action} .*{words}", done.stdout, re.MULTILINE)
    assert re.search(r"50,000 copies: .* at [\d,]+ messages a second", done.stdout)
