"""No offset is committed before its decision is delivered, with each client."""

import math
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from filterd.errors import FilterdError
from filterd.policy.policy import Policy
from tests.broker.topics import PARTITIONS, Broker, Topics, eventually
from tests.policy.stated_model import StatedModel


def messages(numbers):
    return [{"id": number, "text": "hi"} for number in numbers]


def ids(topics, at_least=0):
    return sorted(decision["id"] for decision in topics.decisions(at_least))


class HoldingPolicy(Policy):
    """Holds the message "wait" back until it is told to let go."""

    def __init__(self):
        super().__init__(StatedModel())
        self.waiting = []
        self.let_go = False

    def decide(self, messages, origins, now):
        pairs = [*self.waiting, *zip(messages, origins, strict=True)]
        keep = not (self.let_go or now == math.inf)
        self.waiting = [pair for pair in pairs if keep and pair[0].text == "wait"]
        ready = [pair for pair in pairs if pair not in self.waiting]
        return super().decide([pair[0] for pair in ready], [pair[1] for pair in ready], now)

    def held(self):
        return [origin for _, origin in self.waiting]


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


def test_daemons_that_join_and_leave_neither_lose_nor_repeat(real_broker, topics, start):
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
            first = start(topics.settings())
            eventually(decides(first))
            second = start(topics.settings())
            eventually(decides(second))
            first.stop()
            eventually(decides(second))
        finally:
            enough.set()
    eventually(lambda: topics.committed() == feeding.result())
    second.stop()
    assert ids(topics) == list(range(feeding.result()))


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


def test_a_refused_decision_stops_it_with_nothing_committed(real_broker, client_name, start):
    # A compacted topic refuses a record that has no key.
    topics = Topics(real_broker, client_name, output={"cleanup.policy": "compact"})
    topics.send({"text": "hi"})
    with pytest.raises(FilterdError, match=f"Cannot write to the topic {topics.output}"):
        start(topics.settings()).outcome.result(60)
    assert topics.committed() == 0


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


def test_it_outlasts_the_broker(apache_kafka, start):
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
