"""From the moment a gateway has a message until it has read the answer."""

import time
from contextlib import closing

import numpy as np
from confluent_kafka import OFFSET_END, Consumer, TopicPartition

from benchmarks.kafka.traffic import records
from tests.broker.topics import PARTITIONS

_WARM_UP_SECONDS = 3


def milliseconds(topics, answers, corpus, rate, seconds):
    """Sends on a fixed schedule, and counts from it: a late send is part of the wait."""
    producer = topics.producer(**{"linger.ms": 1, "delivery.report.only.error": True})
    producer.list_topics(topics.input, timeout=30)
    total = rate * (_WARM_UP_SECONDS + seconds)
    waits = np.full(total, np.nan)
    traffic = records(corpus)
    with closing(Consumer({"bootstrap.servers": topics.broker.address, "group.id": "-"})) as reader:
        reader.assign([TopicPartition(answers, n, OFFSET_END) for n in range(PARTITIONS)])
        reader.poll(1.5)
        began, sent, heard = time.perf_counter(), 0, 0
        while heard < total:
            now = time.perf_counter() - began
            assert now < total / rate + 30, f"only {heard} of {total} were answered"
            while sent < total and sent <= now * rate:
                value, key, headers = next(traffic)
                producer.produce(topics.input, value, key, headers=headers)
                sent += 1
            if first := reader.poll(0.001):
                arrived = [first, *reader.consume(1000, 0)]
                now = time.perf_counter() - began
                for record in arrived:
                    number = int(record.headers()[0][1], 16)
                    waits[number] = now - number / rate
                heard += len(arrived)
    return 1000 * waits[rate * _WARM_UP_SECONDS :]
