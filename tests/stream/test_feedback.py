"""Reports through a compacted topic, and the exports that read Kafka."""

import json
import time
import urllib.request
from contextlib import ExitStack

import pytest
from confluent_kafka.admin import NewPartitions

from filterd.errors import FilterdError
from filterd.files.messages import read_messages
from filterd.policy.feedback.feedback import Feedback
from filterd.policy.feedback.report import Unstored
from filterd.policy.message import Message
from filterd.policy.policy import Policy
from filterd.stream.feedback import TopicStore
from filterd.stream.sample import sample_texts
from tests.broker.topics import Topics, eventually
from tests.policy.stated_model import StatedModel

SPAM = "Shall we meet by the old fountain at six, 老地方"


class Replica(Feedback):
    def __init__(self, settings):
        self.policy = Policy(StatedModel())
        super().__init__(TopicStore(settings, settings.feedback_topic), self.policy.coverage)

    def blocks(self, text):
        return self.policy.preview([Message(text)])[0].action == "block"


@pytest.fixture
def compacted(real_broker, client_name):
    """Its dead-letter topic is compacted, to serve as the feedback topic."""
    return Topics(real_broker, client_name, dead={"cleanup.policy": "compact"})


@pytest.fixture
def replica(compacted):
    with ExitStack() as stack:
        yield lambda **changes: stack.enter_context(
            Replica(compacted.settings(feedback_topic=compacted.dead, **changes))
        )


def produce(topics, key, value, **record):
    producer = topics.producer()
    producer.produce(topics.dead, value and json.dumps(value), key, **record)
    assert producer.flush(30) == 0


def test_two_daemons_obey_a_report_within_five_seconds(compacted, spawn, cli, tmp_path):
    table = compacted.table(feedback_topic=compacted.dead)
    daemons = [spawn(table), spawn(table)]
    for daemon in daemons:
        daemon.await_ready()

    def all_say(reason):
        return all(post(each, "/v1/check", text=SPAM)["reason"] == reason for each in daemons)

    assert all_say("model")
    began = time.monotonic()
    post(daemons[0], "/v1/feedback", text=SPAM, label="spam", category="dating")
    eventually(lambda: all_say("feedback"), 5 - (time.monotonic() - began))
    compacted.send(*({"id": n, "text": SPAM} for n in range(20)))
    assert {(d["action"], d["reason"]) for d in compacted.decisions(20)} == {("block", "feedback")}

    config = ("--config", tmp_path / "daemon-0.toml")
    assert cli("export", "reports", *config, "-o", tmp_path / "r.jsonl").returncode == 0
    assert json.loads((tmp_path / "r.jsonl").read_bytes()) == {"label": "dating", "text": SPAM}
    assert cli("export", "traffic", *config, "-o", tmp_path / "t.csv").returncode == 0
    assert [row.text for rows in read_messages(str(tmp_path / "t.csv")) for row in rows] == [SPAM]
    assert "Stored in the topic" in cli("feedback", "withdraw", SPAM, *config).stdout
    eventually(lambda: all_say("model"), 5)
    for daemon in daemons:
        daemon.terminate()
    assert [daemon.wait(30) for daemon in daemons] == [0, 0]
    assert "fountain" not in daemons[0].log + daemons[1].log


def post(daemon, path, **fields):
    request = urllib.request.Request(
        daemon.url + path, json.dumps(fields).encode(), {"Content-Type": "application/json"}
    )
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
        return json.load(answer)


def test_any_producer_may_report_and_a_restart_finds_the_same(compacted, replica):
    running, texts = replica(), [f"{SPAM} {word}" for word in ("kept", "withdrawn", "deleted")]
    for key, text in enumerate(texts):
        produce(compacted, f"case-{key}", {"text": text, "label": "spam"})
    produce(compacted, "bad", {"text": SPAM, "label": "maybe"})
    eventually(lambda: (running.counts()["spam"], running.refused) == (3, 1), 5)
    running.withdraw(texts[1])
    produce(compacted, "case-2", None)
    eventually(lambda: running.counts()["spam"] == 1, 5)
    # A transaction's marker is the last offset of its partition, and is no record.
    producer = compacted.producer(**{"transactional.id": compacted.group})
    producer.init_transactions(30)
    producer.begin_transaction()
    producer.produce(compacted.dead, json.dumps({"text": texts[2], "label": "spam"}), "aborted")
    producer.flush(30)
    producer.abort_transaction(30)
    for each in (running, replica()):
        assert [each.blocks(text) for text in texts] == [True, False, False]


def test_an_added_partition_is_read(compacted, replica):
    running, admin = replica(), compacted.admin()
    admin.create_partitions([NewPartitions(compacted.dead, 5)])[compacted.dead].result()
    eventually(lambda: 4 in admin.list_topics(timeout=30).topics[compacted.dead].partitions)
    produce(compacted, "k", {"text": SPAM, "label": "spam"}, partition=4)
    eventually(lambda: running.blocks(SPAM), 20)


@pytest.mark.parametrize("policy", ["delete", "compact,delete"])
def test_a_topic_that_would_lose_reports_is_refused(real_broker, client_name, policy):
    topics = Topics(real_broker, client_name, dead={"cleanup.policy": policy})
    with pytest.raises(FilterdError, match=f"cleanup.policy={policy}, so reports would expire"):
        TopicStore(topics.settings(), topics.dead)
    with pytest.raises(FilterdError, match="has no topic absent"):
        TopicStore(topics.settings(), "absent")


def test_a_report_that_kafka_refuses_is_an_error_and_can_be_sent_again(real_broker, client_name):
    limits = {"cleanup.policy": "compact", "max.message.bytes": "500"}
    topics = Topics(real_broker, client_name, dead=limits)
    with Replica(topics.settings(feedback_topic=topics.dead)) as running:
        with pytest.raises(Unstored, match="Kafka did not confirm"):
            running.report(SPAM * 20, "spam")
        running.report(SPAM, "spam")
        assert running.counts() == {"spam": 1, "ham": 0}


def test_a_sample_is_of_distinct_recent_texts_and_moves_no_offset(topics):
    texts = [f"text {n}" for n in range(200)]
    topics.send(
        *({"text": text} for text in texts), b"broken", *[{"text": "bulk"}] * 200, partition=0
    )
    settings = topics.settings()
    assert sorted(sample_texts(settings, 1000, 1000)) == sorted([*texts, "bulk"])
    assert len(set(sample_texts(settings, 50, 1000)) & set(texts)) >= 49
    assert set(sample_texts(settings, 1000, 203)) == {"text 198", "text 199", "bulk"}
    assert topics.committed() == 0
