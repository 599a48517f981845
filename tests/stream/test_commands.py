"""`filterd run` and `filterd demo`, as processes, with the starter model."""

import json
import os
import re
import signal
from contextlib import closing

from prometheus_client.parser import text_string_to_metric_families

import filterd
from filterd.stream.embedded import EmbeddedBroker
from tests.broker.topics import Broker, Topics, eventually
from tests.web.fetch import get


def total(url, name, **labels):
    families = text_string_to_metric_families(get(f"{url}/metrics")[1])
    return sum(
        sample.value
        for family in families
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    )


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
    eventually(lambda: get(f"{url}/readyz") == (200, "ok\n"), 120)
    assert get(f"{url}/healthz") == (200, "ok\n")
    texts = [b"private", b"", b"\\u0000", b"\\ud83d", b"\xff", b"private " * 9000]
    topics.send(*(b'{"text":"%b"}' % text for text in texts), b"private", partition=0)

    eventually(lambda: total(url, "filterd_delay_seconds_count") == 7)
    assert total(url, "filterd_decisions_total", action="pass", reason="model") == 5
    assert total(url, "filterd_decisions_total", action="block", reason="too_long") == 1
    assert total(url, "filterd_decisions_total", action="pass", reason="unreadable") == 1
    assert total(url, "filterd_score_count") == 5
    assert 0 < total(url, "filterd_batch_seconds_sum") < total(url, "filterd_delay_seconds_sum")
    assert total(url, "filterd_model_info", model=filterd.load().id) == 1
    assert total(url, "filterd_ready") == 1
    assert "private" not in get(f"{url}/metrics")[1]

    daemon.send_signal(signal.SIGINT)
    assert daemon.wait(60) == 0
    assert topics.committed() == 7
    assert "private" not in daemon.log
    assert daemon.log.endswith("Stopped.\n")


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
