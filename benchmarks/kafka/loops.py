"""The peers, each a process: python -m benchmarks.kafka.loops NAME CORPUS BROKERS IN OUT GROUP.

Like filterd, each parses the JSON, publishes a decision under the message's key and headers with
an idempotent producer, and once a second waits for delivery and commits. None keeps metrics or
guards against a bad record.
"""

import json
import math
import sys
import time

import msgspec

from benchmarks.corpora import load
from benchmarks.peers import FastText, Words

COMMIT_SECONDS = 1.0
_BLOCK_FROM, _REVIEW_FROM = 0.9, 0.5
_FETCHING = {"fetch.queue.backoff.ms": 5}


class Message(msgspec.Struct, gc=False):
    id: str
    text: str
    sender: str
    recipient: str


class Decision(msgspec.Struct, gc=False):
    id: str
    action: str
    score: float
    review: bool
    category: str | None
    reason: str = "model"
    model: str = "0123abcd"


def _decision(message_id, score):
    block = score >= _BLOCK_FROM
    review = not block and score >= _REVIEW_FROM
    return Decision(message_id, "block" if block else "pass", score, review, None)


def _trained(peer, corpus):
    known = load(corpus, "train")
    return peer.fit(known.texts, ["ham" if label == "ham" else "spam" for label in known.labels])


def _fasttext_scorer(corpus):
    peer = _trained(FastText(), corpus)
    predict = peer._model.f.multilinePredict

    def score(texts):
        marks, chances = predict(peer.lines(texts), 1, 0.0, "strict")
        return [
            chance.item() if mark[0] == "__label__1" else 1 - chance.item()
            for mark, chance in zip(marks, chances, strict=True)
        ]

    return score


def tuned(corpus, brokers, source, sink, group):
    """Batches, msgspec, no keywords to parse, no delivery callback and no garbage collector."""
    import gc

    from confluent_kafka import Consumer, Producer

    score = _fasttext_scorer(corpus)
    decode, encode = msgspec.json.Decoder(Message).decode, msgspec.json.Encoder().encode
    reading = {"group.id": group, "enable.auto.commit": False, "auto.offset.reset": "earliest"}
    writing = {"enable.idempotence": True, "delivery.report.only.error": True, "linger.ms": 5}
    consumer = Consumer({"bootstrap.servers": brokers, **reading, **_FETCHING})
    producer = Producer({"bootstrap.servers": brokers, **writing})
    consumer.subscribe([source])
    gc.disable()
    produce, due = producer.produce, 0
    while True:
        records = [record for record in consumer.consume(2000, 0.01) if not record.error()]
        messages = [decode(record.value()) for record in records]
        scores = score([message.text for message in messages])
        for record, message, spam in zip(records, messages, scores, strict=True):
            value = encode(_decision(message.id, spam))
            produce(sink, value, record.key(), -1, None, None, 0, record.headers())
        producer.poll(0)
        if records and time.monotonic() > due:
            producer.flush()
            consumer.commit(asynchronous=True)
            due = time.monotonic() + COMMIT_SECONDS


def quix(corpus, brokers, source, sink, group):
    """As its manual has it: a message at a time, with its own JSON and checkpoints."""
    from quixstreams import Application

    score = _fasttext_scorer(corpus)
    app = Application(
        brokers,
        consumer_group=group,
        auto_offset_reset="earliest",
        commit_interval=COMMIT_SECONDS,
        consumer_extra_config=_FETCHING,
        auto_create_topics=False,
        loglevel="WARNING",
    )

    def decide(message):
        return msgspec.structs.asdict(_decision(message["id"], *score([message["text"]])))

    app.dataframe(app.topic(source)).apply(decide).to_topic(app.topic(sink))
    app.run()


def plain(corpus, brokers, source, sink, group):
    """Default options and the standard JSON module, but one call to the model for each poll."""
    from kafka import KafkaConsumer, KafkaProducer

    pipeline = _trained(Words(), corpus)._pipeline
    reading = {"group_id": group, "enable_auto_commit": False, "auto_offset_reset": "earliest"}
    consumer = KafkaConsumer(source, bootstrap_servers=brokers, **reading)
    producer = KafkaProducer(bootstrap_servers=brokers, enable_idempotence=True)
    due = 0
    while True:
        records = [record for batch in consumer.poll(100).values() for record in batch]
        if not records:
            continue
        messages = [json.loads(record.value) for record in records]
        margins = pipeline.decision_function([message["text"] for message in messages]).tolist()
        for record, message, margin in zip(records, messages, margins, strict=True):
            decision = _decision(message["id"], 1 / (1 + math.exp(-4 * margin)))
            value = json.dumps(msgspec.structs.asdict(decision)).encode()
            producer.send(sink, value, record.key, record.headers)
        if time.monotonic() > due:
            producer.flush()
            consumer.commit_async()
            due = time.monotonic() + COMMIT_SECONDS


if __name__ == "__main__":
    {"tuned": tuned, "quix": quix, "plain": plain}[sys.argv[1]](*sys.argv[2:])
