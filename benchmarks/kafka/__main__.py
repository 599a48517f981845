"""CPU for each message, the wait for a decision, memory, and the time until ready."""

import argparse
import time
from statistics import median

from benchmarks.faults.stage import running_cluster
from benchmarks.kafka.contenders import FILTERD, PEERS, running
from benchmarks.kafka.cost import measure_cost
from benchmarks.kafka.latency import show_latency
from benchmarks.tables import print_row, start_table
from tests.broker.process import cpu_seconds, megabytes
from tests.broker.topics import Broker, Topics

CORPORA = ("zh-inbox", "uci-sms")


def show_start(cluster, asked):
    source = Topics(Broker(cluster.address), "confluent-kafka").input
    starts = []
    # The first may have to compile the scorer.
    for _ in range(1 + asked.rounds):
        with running(FILTERD, cluster, None, source) as (daemon, _):
            began = time.perf_counter()
            daemon.await_ready()
            took = time.perf_counter() - began
            starts.append((took, cpu_seconds(daemon), megabytes(daemon, "VmRSS")))
    caption = (
        f"From starting `filterd run` until /readyz answers 200, median of {asked.rounds}."
        " The broker's group.initial.rebalance.delay.ms is 0."
    )
    start_table("Start", caption, "Seconds", "Seconds of CPU", "Resident MB")
    seconds, cpu, size = map(median, zip(*starts[1:], strict=True))
    print_row(f"{seconds:.2f}", f"{cpu:.2f}", f"{size:.0f}")


def show_cost(cluster, asked):
    caption = (
        f"µs of CPU a message in all of a process's threads, median of {asked.rounds} turns at one"
        " backlog, and the ratio to filterd. Each record has a key and a header."
    )
    headings = FILTERD, "Messages a second a core", *map(PEERS.get, asked.peers), "Peak MB, filterd"
    start_table("Kafka to Kafka", caption, "Test rows of", *headings)
    for corpus in asked.corpora:
        costs, peak = measure_cost(cluster, corpus, asked.peers, asked.rounds)
        ours = costs.pop(FILTERD)
        theirs = (f"{cost:.1f} ({cost / ours:.1f}×)" for cost in costs.values())
        print_row(corpus, f"{ours:.2f}", f"{1e6 / ours:,.0f}", *theirs, f"{peak:.0f}")


def main():
    parts = {"start": show_start, "cost": show_cost, "latency": show_latency}
    parser = argparse.ArgumentParser("python -m benchmarks.kafka", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=CORPORA)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--rounds", type=int, default=3)
    asked = parser.parse_args()
    with running_cluster(nodes=1) as cluster:
        for part in asked.parts:
            parts[part](cluster, asked)


if __name__ == "__main__":
    main()
