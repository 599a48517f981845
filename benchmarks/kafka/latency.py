"""From the moment a gateway has a message until it has read the answer."""

import signal
import time
from contextlib import closing

import numpy as np
from confluent_kafka import Consumer, TopicPartition

from benchmarks.kafka.contenders import FILTERD, running
from benchmarks.kafka.traffic import DEEP, PADDED, records
from benchmarks.tables import print_row, start_table
from filterd.model.file import STARTER
from tests.broker.process import megabytes
from tests.broker.topics import PARTITIONS, Broker, Topics

_WARM_UP_SECONDS = 1
_RELOAD_SECONDS = 2


def _milliseconds(topics, answers, traffic, rate, seconds):
    """Sends on a fixed schedule, and counts from it: a late send is part of the wait."""
    producer = topics.producer(**{"linger.ms": 1, "delivery.report.only.error": True})
    producer.list_topics(topics.input, timeout=30)
    total = rate * (_WARM_UP_SECONDS + seconds)
    waits = np.full(total, np.nan)
    with closing(Consumer({"bootstrap.servers": topics.broker.address, "group.id": "-"})) as reader:
        partitions = [TopicPartition(answers, number) for number in range(PARTITIONS)]
        for each in partitions:
            each.offset = reader.get_watermark_offsets(each, 30)[1]
        reader.assign(partitions)
        began, sent, heard = time.perf_counter(), 0, 0
        while heard < total:
            now = time.perf_counter() - began
            assert now < total / rate + 30, f"only {heard} of {total} were answered"
            while sent < total and sent <= now * rate:
                value, key, headers = next(traffic)
                producer.produce(topics.input, value, key, headers=headers)
                sent += 1
            producer.poll(0)
            if (first := reader.poll(0.001)) is not None:
                arrived = [first, *reader.consume(1000, 0)]
                now = time.perf_counter() - began
                for record in arrived:
                    number = int(record.headers()[0][1], 16)
                    waits[number] = now - number / rate
                heard += len(arrived)
    assert not np.isnan(waits).any(), "some were answered twice, and others never"
    return 1000 * waits[rate * _WARM_UP_SECONDS :]


def _with_value(value, traffic):
    return ((value, key, headers) for _, key, headers in traffic)


def _reloading(daemon, every, traffic):
    for number, record in enumerate(traffic, 1):
        if number % every == 0:
            daemon.send_signal(signal.SIGHUP)
        yield record


def show_latency(cluster, asked):
    caption = (
        "Milliseconds until the gateway has read the decision. It lingers 1 ms, and shares the"
        " machine with the broker and filterd. One hop is the gateway reading its own message."
    )
    headings = "Traffic", "Median", "p99", "Worst", "One hop, median", "One hop, p99", "Peak MB"
    start_table("Produce to decision", caption, *headings)
    corpus = asked.corpora[0]
    alone, shared = (Topics(Broker(cluster.address), "confluent-kafka") for _ in range(2))
    with running(FILTERD, cluster, corpus, shared.input, model=str(STARTER)) as (daemon, topics):

        def show(name, rate, seconds, traffic, bare_traffic):
            hop = _milliseconds(alone, alone.input, bare_traffic, rate, 2)
            waits = _milliseconds(topics, topics.output, traffic, rate, seconds)
            figures = *np.percentile(waits, [50, 99, 100]), *np.percentile(hop, [50, 99])
            peak = megabytes(daemon, "VmHWM")
            print_row(f"{rate:,} a second{name}", *(f"{ms:.1f}" for ms in figures), f"{peak:.0f}")

        daemon.await_ready()
        # Until the broker's code is compiled.
        _milliseconds(topics, topics.output, records(corpus), 2000, 2)
        for rate in (10_000, 100):
            show("", rate, 10, records(corpus), records(corpus))
        for name, value in [("padded to 900 KB", PADDED), ("nested 450,000 deep", DEEP)]:
            show(f", {name}", 20, 2, *(_with_value(value, records(corpus)) for _ in range(2)))
        reloading = _reloading(daemon, 1000 * _RELOAD_SECONDS, records(corpus))
        show(f", reloading every {_RELOAD_SECONDS} s", 1000, 8, reloading, records(corpus))
        assert daemon.total("filterd_reloads_total", result="loaded") >= 3
