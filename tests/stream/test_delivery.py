"""No offset is committed before its decision is delivered, with each client."""

import json
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from unittest.mock import Mock

import pytest

from filterd.errors import FilterdError
from filterd.policy.policy import Policy
from filterd.stream.confluent.handles import positions
from filterd.stream.connect import Connection
from filterd.stream.delivery import AtLeastOnce, ExactlyOnce
from tests.broker.apache import PASSWORD
from tests.broker.topics import PARTITIONS, Broker, Topics, eventually
from tests.policy.stated_model import StatedModel
from tests.stream.holding import HoldingPolicy

both_guarantees = pytest.mark.parametrize(
    "exactly_once", [False, True], ids=["at least once", "exactly once"]
)


def messages(numbers):
    return [{"id": number, "text": "hi"} for number in numbers]


def ids(topics, at_least=0):
    return sorted(decision["id"] for decision in topics.decisions(at_least))


def test_a_restart_goes_on_where_a_clean_stop_left_off(topics, start):
    for end in (100, 200):
        topics.send(*messages(range(end - 100, end)))
        running = start(topics.settings())
        topics.decisions(end)
        running.stop()
        assert topics.committed() == end
    assert ids(topics) == list(range(200))


@pytest.mark.parametrize("release", ["by the policy", "by a stop"])
def test_commits_stop_at_the_oldest_undecided_record(topics, start, release):
    topics.send(*messages([0, 1]), {"id": 2, "text": "wait"}, *messages([3, 4]), partition=0)
    policy = HoldingPolicy()
    running = start(topics.settings(), policy)
    assert ids(topics, 4) == [0, 1, 3, 4]
    assert eventually(topics.committed) == 2
    if release == "by a stop":
        running.stop()
    else:
        eventually(lambda: running.metric("filterd_consumer_lag", partition="0") == 3)
        policy.let_go = True
    eventually(lambda: topics.committed() == 5)
    assert ids(topics) == [0, 1, 2, 3, 4]


@both_guarantees
def test_daemons_that_join_and_leave_neither_lose_nor_repeat(
    real_broker, topics, start, exactly_once
):
    enough = Event()

    def feed():
        sent = 0
        while not enough.wait(0.02) and sent < 100_000:
            topics.send(*messages(range(sent, sent + 100)))
            sent += 100
        return sent

    def decides(running):
        labels = {"action": "pass", "reason": "model", "category": ""}
        before = running.metric("filterd_decisions_total", **labels)
        return lambda: running.metric("filterd_decisions_total", **labels) > before

    with ThreadPoolExecutor(1) as pool:
        feeding = pool.submit(feed)
        try:
            first = start(topics.settings(exactly_once=exactly_once))
            eventually(decides(first))
            second = start(topics.settings(exactly_once=exactly_once))
            eventually(decides(second))
            first.stop()
            eventually(decides(second))
        finally:
            enough.set()
    eventually(lambda: topics.committed() == feeding.result())
    second.stop()
    assert ids(topics) == list(range(feeding.result()))


def test_kafka_4_s_group_protocol(apache_kafka, start):
    consumer = {"group_protocol": "consumer"}
    topics = Topics(Broker(apache_kafka.address), "confluent-kafka")
    topics.send(*messages(range(100)))
    first = start(topics.settings(consumer=consumer))
    topics.decisions(100)
    start(topics.settings(consumer=consumer)).ready()
    topics.send(*messages(range(100, 200)))
    first.stop()
    assert ids(topics, 200) == list(range(200))


def test_added_partitions_are_read(real_broker, topics, start, monkeypatch):
    # So that polls time out at every step of the rebalance, as now and then one will.
    monkeypatch.setattr("filterd.stream.loop._POLL_SECONDS", 0.002)
    age = "metadata_max_age_ms"
    if topics.client_name == "confluent-kafka":
        age = "topic_metadata_refresh_interval_ms"
    consumer = topics.table()["consumer"] | {age: 300}
    running = start(topics.settings(consumer=consumer)).ready()
    topics.add_partitions(2)
    for partition in range(PARTITIONS + 2):
        topics.send(*messages([partition]), partition=partition)
    topics.decisions(PARTITIONS + 2)
    running.stop()
    assert ids(topics) == list(range(PARTITIONS + 2))


@both_guarantees
def test_a_refused_write_is_tried_until_it_works_and_repeats_nothing_else(
    apache_kafka, client_name, start, exactly_once, caplog
):
    topics = Topics(Broker(apache_kafka.address), client_name)
    login = apache_kafka.login(client_name)
    running = start(topics.settings(exactly_once=exactly_once, **topics.forwarding(), **login))
    running.ready()
    with topics.refusing_writes(topics.passed):
        topics.send(*messages(range(500)), key="k", headers=[("trace", b"t")])
        eventually(lambda: running.metric("filterd_retries_total") >= 3)
        assert running.daemon.health.why_unready() == "decisions are not being delivered"
        assert running.daemon.health.why_dead() is None
        assert topics.committed() == 0
    eventually(lambda: topics.committed() == 500)
    running.ready().stop()
    passed = topics.read(topics.passed)
    assert [json.loads(record.value())["id"] for record in passed] == list(range(500))
    assert all(record.headers() == [("trace", b"t")] for record in passed)
    copies = Counter(ids(topics))
    assert sorted(copies) == list(range(500))
    # What was under way is sent again once, and not at every try.
    assert max(copies.values()) <= (1 if exactly_once else 2)
    assert topics.passed in caplog.text
    assert PASSWORD not in caplog.text


def test_reading_pauses_when_too_much_is_undelivered(real_broker, client_name, start, monkeypatch):
    # A commit would pause it too, so none may come due.
    monkeypatch.setattr("filterd.stream.delivery.AtLeastOnce.commit_seconds", 600)
    monkeypatch.setattr("filterd.stream.delivery.MOST_BYTES", 100_000)
    topics = Topics(real_broker, client_name, output={"cleanup.policy": "compact"})
    running = start(topics.settings())
    topics.send(*messages([0]))
    eventually(topics.committed)
    topics.send(*[{"text": "hi"}] * 20_000)
    eventually(lambda: running.metric("filterd_retries_total"))
    assert running.metric("filterd_delay_seconds_count") < 10_000


def test_a_stop_during_a_refusal_says_why_and_commits_nothing(real_broker, client_name, start):
    # A compacted topic refuses a record that has no key.
    topics = Topics(real_broker, client_name, output={"cleanup.policy": "compact"})
    topics.send({"text": "hi"})
    running = start(topics.settings())
    eventually(lambda: running.metric("filterd_retries_total"))
    with pytest.raises(FilterdError, match=f"Cannot write to the topic {topics.output}"):
        running.stop()
    assert topics.committed() == 0


@both_guarantees
def test_a_producer_that_never_delivers_is_replaced(
    real_broker, topics, start, exactly_once, monkeypatch
):
    def open_a_dead_writer_first(connection):
        open_writer(connection)
        monkeypatch.setattr(Connection, "open_writer", open_writer)
        connection.writer.send = lambda *_: None
        connection.writer.flush = lambda timeout: time.sleep(timeout / 10)

    open_writer = Connection.open_writer
    monkeypatch.setattr(Connection, "open_writer", open_a_dead_writer_first)
    for guarantee in (AtLeastOnce, ExactlyOnce):
        monkeypatch.setattr(guarantee, "patience_seconds", 0.2)
    topics.send(*messages(range(10)))
    running = start(topics.settings(exactly_once=exactly_once))
    assert ids(topics, 10) == list(range(10))
    assert running.metric("filterd_retries_total") >= 1


def test_a_commit_that_never_returns_is_left_behind(real_broker, start, monkeypatch):
    def hang_once(topic, checkpoints):
        monkeypatch.setattr("filterd.stream.confluent.writer.positions", positions)
        free.wait(60)
        return positions(topic, checkpoints)

    free, topics = Event(), Topics(real_broker, "confluent-kafka")
    running = start(topics.settings(exactly_once=True)).ready()
    monkeypatch.setattr("filterd.stream.confluent.writer.positions", hang_once)
    monkeypatch.setattr("filterd.stream.confluent.writer.TRANSACTION_TIMEOUT_MS", 1000)
    topics.send(*messages(range(10)))
    topics.decisions(10)
    assert running.metric("filterd_retries_total") >= 1
    free.set()
    running.stop()
    assert ids(topics) == list(range(10))


def test_a_fenced_producer_is_replaced(real_broker, topics, start, monkeypatch):
    monkeypatch.setattr("filterd.stream.connect.uuid", Mock(uuid4=lambda: Mock(hex="known")))
    running = start(topics.settings(exactly_once=True)).ready()
    topics.producer(**{"transactional.id": f"{topics.group}-known"}).init_transactions(60)
    topics.send(*messages(range(100)))
    assert ids(topics, 100) == list(range(100))
    assert running.metric("filterd_retries_total") >= 1


@both_guarantees
def test_a_crash_while_one_is_held_repeats_nothing_and_keeps_its_key_s_order(
    real_broker, topics, start, exactly_once
):
    for number, (key, text) in enumerate([("a", "wait"), ("b", "hi"), ("a", "hi"), ("c", "hi")]):
        topics.send({"id": number, "text": text}, key=key, partition=0)
    settings = topics.settings(exactly_once=exactly_once)
    # The second crash shows that a checkpoint which was resumed from is passed on whole.
    for marker in (4, 5):
        policy = HoldingPolicy()
        running = start(settings, policy)
        topics.send({"id": marker, "text": "hi"}, partition=1)
        eventually(lambda marker=marker: topics.committed() == marker - 3)
        topics.decisions(marker - 1)
        time.sleep(0 if exactly_once else 1.2)
        policy.crash = True
        with pytest.raises(SystemError):
            running.outcome.result(60)
    assert ids(topics) == [1, 3, 4, 5]
    start(settings)
    eventually(lambda: topics.committed() == 6)
    assert ids(topics) == list(range(6))
    of_a = [record for record in topics.read(topics.output) if record.key() == b"a"]
    assert [json.loads(record.value())["id"] for record in of_a] == [0, 2]


@both_guarantees
def test_a_crash_while_a_part_waits_loses_nothing(
    real_broker, topics, start, exactly_once, monkeypatch
):
    def part(number, text):
        place = {"sar_msg_ref_num": 7, "sar_total_segments": 2, "sar_segment_seqnum": number}
        return {"id": f"part {number}", "text": text, **place}

    monkeypatch.setattr("filterd.policy.multipart.WAIT_SECONDS", 600)
    settings, policy = topics.settings(exactly_once=exactly_once), Policy(StatedModel())
    topics.send({"id": "before", "text": "hi"}, part(1, "0.95 lo"), key="k")
    running = start(settings, policy)
    assert eventually(topics.committed) == 1
    assert eventually(policy.held)
    policy.decide = Mock(side_effect=SystemError)
    with pytest.raises(SystemError):
        running.outcome.result(60)
    topics.send(part(2, "an"), key="k")
    start(settings)
    assert [(decision["id"], decision["action"]) for decision in topics.decisions(3)] == [
        ("before", "pass"),
        ("part 1", "block"),
        ("part 2", "block"),
    ]


def test_more_held_than_a_checkpoint_can_list_are_released(real_broker, topics, start):
    texts = random.Random(0).choices(["wait", "hi", "hi", "hi"], k=24_000)
    topics.send(*({"id": n, "text": text} for n, text in enumerate(texts)), partition=0, key=None)
    running = start(topics.settings(exactly_once=True), HoldingPolicy())
    eventually(lambda: topics.committed() > 5000)
    running.stop()
    assert ids(topics) == list(range(topics.committed()))
    assert running.metric("filterd_retries_total") == 0


@pytest.mark.parametrize(("removed", "left"), [(7, [7, 8, 9]), (10, [])])
def test_what_retention_removed_unread_is_counted(real_broker, topics, start, removed, left):
    topics.send(*messages(range(2)), partition=0)
    running = start(topics.settings())
    topics.decisions(2)
    running.stop()
    topics.send(*messages(range(2, 10)), partition=0)
    topics.expire(0, before=removed)
    running = start(topics.settings())
    assert eventually(lambda: running.metric("filterd_expired_records_total")) == removed - 2
    assert ids(topics, 2 + len(left)) == [0, 1, *left]


def test_a_fault_in_deciding_commits_nothing_of_its_batch(topics, start):
    class Faulty(Policy):
        def decide(self, messages, origins, now):
            return (origins, [1 / 0]) if messages else ([], [])

    topics.send(*messages(range(10)))
    with pytest.raises(ZeroDivisionError):
        start(topics.settings(), Faulty(StatedModel())).outcome.result(60)
    assert topics.committed() == 0


def test_a_full_producer_queue_only_slows_it(broker, start):
    topics = Topics(broker, "confluent-kafka")
    topics.send(*messages(range(1000)))
    start(topics.settings(producer={"queue_buffering_max_messages": 20}))
    assert ids(topics, 1000) == list(range(1000))


def test_it_outlasts_the_broker(apache_kafka, start, monkeypatch):
    # So that the lag is asked for while the group's coordinator loads, which can crash a client.
    for pause in ("_EVERY_SECONDS", "_PAUSE_SECONDS"):
        monkeypatch.setattr(f"filterd.stream.watcher.{pause}", 0.1)
    both = [Topics(Broker(apache_kafka.address), n) for n in ("confluent-kafka", "kafka-python")]
    policies = [HoldingPolicy() for _ in both]
    daemons = [start(t.settings(), policy) for t, policy in zip(both, policies, strict=True)]
    for topics in both:
        topics.send({"id": 0, "text": "wait"}, *messages([1]), partition=0)
        topics.decisions(1)
    (node,) = apache_kafka.nodes
    node.kill()
    try:
        # Their decisions now have nowhere to go.
        for policy in policies:
            policy.let_go = True
        eventually(lambda: all(each.daemon.health.why_unready() for each in daemons))
        assert not any(each.daemon.health.why_dead() for each in daemons)
    finally:
        node.start()
        node.wait_until_listening()
    for topics, running in zip(both, daemons, strict=True):
        running.ready()
        topics.send(*messages([2]))
        eventually(lambda topics=topics: topics.committed() == 3)
        assert set(ids(topics)) == {0, 1, 2}
