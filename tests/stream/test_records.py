"""What comes out for what goes in, with each client."""

import json

import pytest
from kafka import KafkaProducer
from kafka.partitioner.default import murmur2

from filterd.settings import Fields
from tests.broker.topics import PARTITIONS, Topics, eventually

ROOMY = {"max.message.bytes": str(2**21)}


def test_a_decision_has_its_message_s_key_and_headers_and_never_its_text(topics, start):
    headers = [("trace", b"\xff\x00"), ("hop", b"1"), ("hop", b"2")]
    topics.send({"id": "m1", "text": "0.993 loan"}, key=b"+8613800000000", headers=headers)
    start(topics.settings())
    (record,) = topics.read(topics.output, 1)
    assert (record.key(), record.headers()) == (b"+8613800000000", headers)
    assert json.loads(record.value()) == {
        "id": "m1",
        "action": "block",
        "score": 0.993,
        "review": False,
        "category": "loan",
        "reason": "model",
        "model": "0123abcd",
    }


def test_each_key_keeps_its_order_in_the_partition_that_java_would_choose(topics, start):
    for key in "abcdef":
        topics.send(*({"id": n, "text": "hi"} for n in range(500)), key=key)
    start(topics.settings())
    records = topics.read(topics.output, 3000)
    for key in (b"a", b"b", b"c", b"d", b"e", b"f"):
        own = [record for record in records if record.key() == key]
        assert [json.loads(record.value())["id"] for record in own] == list(range(500))
        assert {record.partition() for record in own} == {(murmur2(key) & 0x7FFFFFFF) % PARTITIONS}


def test_bad_records_are_answered_counted_and_copied(topics, start, caplog):
    values = [b"private \xff", None, b"", b'{"id":7,"body":"private"}', b'{"text":"\\ud83d"}', None]
    topics.send(*values, partition=2, key=b"k", headers=[("trace", b"t"), ("flag", None)])
    running = start(topics.settings(dead_letter_topic=topics.dead))
    at = f"{topics.input}:2:"
    assert [
        (d["id"], d["action"], d["reason"], d.get("cause"), d.get("position"))
        for d in topics.decisions(4)
    ] == [
        (f"{at}0", "pass", "unreadable", "not_json", f"{at}0"),
        (f"{at}2", "pass", "unreadable", "not_json", f"{at}2"),
        (7, "pass", "unreadable", "no_text", f"{at}3"),
        (f"{at}4", "pass", "model", None, None),
    ]
    running.stop()
    letters = topics.read(topics.dead)
    assert [letter.value() for letter in letters] == [values[0], values[2], values[3]]
    assert letters[2].key() == b"k"
    assert letters[2].headers() == [
        ("trace", b"t"),
        ("flag", b"" if topics.client_name == "kafka-python" else None),
        ("filterd-cause", b"no_text"),
        ("filterd-position", f"{at}3".encode()),
    ]
    assert topics.committed() == 6
    assert running.metric("filterd_tombstones_total") == 2
    assert running.metric("filterd_unreadable_records_total", cause="not_json") == 2
    assert caplog.text.count("Unreadable record") == 1
    assert "private" not in caplog.text


def test_a_header_name_that_is_not_utf_8_loses_no_message(real_broker, topics, start):
    class NotUtf8(str):
        def encode(self, *_):
            return b"\xff"

    with KafkaProducer(bootstrap_servers=real_broker.address) as producer:
        for key, name in [(b"1", NotUtf8("x")), (b"2", "good")]:
            producer.send(topics.input, b'{"text":"hi"}', key, [(name, b"v")], partition=0).get(30)
    start(topics.settings())
    kept = [("\ufffd", b"v")] if topics.client_name == "kafka-python" else None
    records = topics.read(topics.output, 2)
    assert {r.key(): r.headers() for r in records} == {b"1": kept, b"2": [("good", b"v")]}


@pytest.mark.parametrize("limit", [None, 20_000], ids=["default", "low topic limit"])
def test_what_is_too_large_to_send_is_cut_down(real_broker, client_name, start, limit):
    config = {"max.message.bytes": str(limit)} if limit else {}
    topics = Topics(real_broker, client_name, input=ROOMY, output=config, dead=config)
    huge = "x" * (limit or 1_050_000)
    small = {"partition": 0, "key": "k", "headers": [("trace", b"t")]}
    topics.send({"id": "headers", "text": "hi"}, **small | {"headers": [("pad", huge)]})
    topics.send({"id": huge, "text": "hi"}, huge.encode(), **small)
    topics.send({"id": "key", "text": "hi"}, **small | {"key": huge})
    topics.send(*({"id": n, "text": "hi"} for n in range(2000)), **small)
    running = start(topics.settings(dead_letter_topic=topics.dead)).ready()

    records = {json.loads(r.value())["id"]: r for r in topics.read(topics.output, 2004)}
    running.stop()
    at = f"{topics.input}:0:"
    assert [(records[n].key(), records[n].headers()) for n in ("headers", f"{at}1", "key", 0)] == [
        (b"k", None),
        (b"k", None),
        (None, None),
        (b"k", [("trace", b"t")]),
    ]
    assert len(records) == 2004
    (letter,) = topics.read(topics.dead)
    assert dict(letter.headers())["filterd-position"] == f"{at}2".encode()
    assert dict(letter.headers())["filterd-dropped"] == b"headers,value"
    assert running.metric("filterd_oversized_records_total", topic=topics.output) == 3


@pytest.mark.parametrize(
    ("changes", "value"),
    [
        ({"format": "text"}, b"0.95 loan"),
        ({"fields": Fields(text="sms.body")}, b'{"sms": {"body": "0.95 loan"}}'),
    ],
)
def test_other_forms_of_record(topics, start, changes, value):
    topics.send(value, partition=1)
    start(topics.settings(**changes))
    assert [(d["id"], d["action"]) for d in topics.decisions(1)] == [
        (f"{topics.input}:1:0", "block")
    ]


def test_every_compression_is_read(topics, start):
    codecs = ["gzip", "lz4", "snappy", "zstd"]
    for codec in codecs:
        topics.send({"id": codec, "text": "hi " * 500}, options={"compression.type": codec})
    start(topics.settings())
    assert sorted(decision["id"] for decision in topics.decisions(4)) == codecs


def test_an_aborted_transaction_gets_no_decision(real_broker, topics, start):
    producer = topics.producer(**{"transactional.id": topics.group})
    producer.init_transactions(60)
    for name, end in [("no", producer.abort_transaction), ("yes", producer.commit_transaction)]:
        producer.begin_transaction()
        producer.produce(topics.input, json.dumps({"id": name, "text": "hi"}), partition=0)
        producer.flush(60)
        end(60)
    running = start(topics.settings())
    eventually(lambda: topics.committed() >= 3)
    running.stop()
    assert [decision["id"] for decision in topics.decisions()] == ["yes"]


def test_deep_and_huge_records_are_decided(real_broker, topics, start):
    deep = b'{"id":"deep","text":"hi","x":' + b"[" * 400_000 + b"]" * 400_000 + b"}"
    padded = {"id": "padded", "text": "0.95 loan", "x": "y" * 900_000}
    topics.send(deep, b"[" * 900_000, padded, {"id": "next", "text": "hi"}, partition=0, key="k")
    start(topics.settings())
    decisions = topics.decisions(4)
    assert [d["id"] for d in decisions] == ["deep", f"{topics.input}:0:1", "padded", "next"]
    assert [d["action"] for d in decisions] == ["pass", "pass", "block", "pass"]


def test_a_flood_of_unreadable_records_is_counted_and_logged_seldom(topics, start, caplog):
    topics.send(*(b"<sms>%d</sms>" % number for number in range(10_000)))
    running = start(topics.settings())
    unreadable = {"name": "filterd_unreadable_records_total", "cause": "not_json"}
    eventually(lambda: running.metric(**unreadable) == 10_000)
    assert 1 <= caplog.text.count("Unreadable record") <= 6
