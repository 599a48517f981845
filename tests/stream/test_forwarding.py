"""The passed, blocked and review topics, and where a new group starts, with each client."""

import json
import time

import pytest

from filterd.errors import FilterdError
from filterd.stream.connect import Connection
from tests.broker.topics import Topics, eventually

pytestmark = pytest.mark.usefixtures("real_broker")


def whole(record):
    return record.key(), record.value(), record.headers(), record.timestamp()


@pytest.mark.parametrize("exactly_once", [False, True])
def test_records_are_forwarded_untouched(topics, start, exactly_once):
    values = [b' {"text" : "hi", "x": 1.50}', b"\xff no message", b'{"text":"0.6 loan"}']
    values.append(b'{"text":"0.99 loan"}')
    headers = [("hop", b"\x00"), ("hop", b"2")]
    topics.send(*values, key=b"k", headers=headers, timestamp=int(time.time() - 600) * 1000)
    changes = {"review_topic": topics.review, "start_from": "earliest", **topics.forwarding()}
    start(topics.settings(exactly_once=exactly_once, **changes))
    originals = list(map(whole, topics.read(topics.input)))
    assert list(map(whole, topics.read(topics.passed, 3))) == originals[:3]
    assert list(map(whole, topics.read(topics.review, 1))) == originals[2:3]
    assert list(map(whole, topics.read(topics.blocked, 1))) == originals[3:]
    assert [decision["action"] for decision in topics.decisions(4)] == ["pass"] * 3 + ["block"]


def test_a_new_group_forwards_no_old_record_unless_told_to(topics, start):
    topics.send({"id": "last week", "text": "hi"})
    with pytest.raises(FilterdError, match=r"holds about 1 records.*--start-from latest"):
        start(topics.settings(passed_topic=topics.passed)).outcome.result(60)
    settings = topics.settings(passed_topic=topics.passed, start_from="latest")
    start(settings).ready().stop()
    # The choice was made once. What comes while it is down, or in a new partition, is not skipped.
    topics.add_partitions(1)
    for partition in (0, 4):
        topics.send({"id": partition, "text": "hi"}, partition=partition)
    start(settings)
    assert sorted(record.key() for record in topics.read(topics.passed, 2)) == [b"0", b"4"]


def test_a_group_that_began_on_an_empty_topic_is_not_asked_again(topics, start):
    start(topics.settings(**topics.forwarding())).ready().stop()
    topics.send({"id": 1, "text": "hi"})
    start(topics.settings(**topics.forwarding()))
    assert len(topics.read(topics.passed, 1)) == 1


def test_a_topic_too_small_for_the_input_s_records_is_refused(real_broker, client_name):
    topics = Topics(real_broker, client_name, passed={"max.message.bytes": "20000"})
    with pytest.raises(FilterdError, match=f"max.message.bytes of {topics.passed} from 20000"):
        Connection(topics.settings(**topics.forwarding()))


def test_a_record_that_only_fits_compressed_is_counted_and_does_not_stop_it(topics, start):
    sizes = [1_040_000, 1_500_000, 1]
    records = [{"id": size, "text": "hi", "pad": "x" * size} for size in sizes]
    topics.send(*records, key="k", options={"compression.type": "gzip"})
    changes = {"start_from": "earliest", "dead_letter_topic": topics.dead, **topics.forwarding()}
    running = start(topics.settings(**changes))
    eventually(lambda: topics.committed() == 3)
    assert [decision["id"] for decision in topics.decisions()] == sizes
    assert [json.loads(r.value())["id"] for r in topics.read(topics.passed)] == [1_040_000, 1]
    (letter,) = topics.read(topics.dead)
    assert dict(letter.headers())["filterd-cause"] == b"too_large_to_forward"
    assert running.metric("filterd_unforwarded_records_total") == 1
