"""The daemon's memory under a backlog, with its output stalled, and with awkward records."""

import argparse
import re
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from benchmarks.faults.stage import CLIENTS, message, running_cluster
from benchmarks.tables import print_row, start_table
from tests.broker.process import Process
from tests.broker.topics import Broker, Topics, eventually

_STALL_SECONDS = 20
_DEEP = b'{"text":"hi","x":' + b"[" * 450_000 + b"]" * 450_000 + b"}"
_PADDED = b'{"text":"hi","x":"' + b"x" * 900_000 + b'"}'


def megabytes(process, field):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+)", status)[1]) * 1024 / 1e6


def fill(topics, values):
    producer = topics.producer(**{"linger.ms": 50, "queue.buffering.max.kbytes": 65536})
    for number, value in enumerate(values):
        while True:
            with suppress(BufferError):
                producer.produce(topics.input, value, b"%d" % (number % 1000))
                break
            producer.poll(0.05)
    assert producer.flush(120) == 0


def measure(cluster, client, name, topics, count, *, stall):
    """The daemon has default settings, but for forwarding and its login."""
    topics.group += "-next"
    changes = {"client": client, "consumer": {}, "start_from": "earliest", **topics.forwarding()}
    with ExitStack() as stack, ExitStack() as stalled:
        if stall:
            stalled.enter_context(topics.refusing_writes(topics.output))
        daemon = Process(
            cluster.folder / topics.group, topics.table(**changes | cluster.login(client))
        )
        stack.callback(daemon.wait)
        stack.callback(daemon.kill)
        eventually(lambda: "is ready after" in daemon.log, 180)
        sizes = [megabytes(daemon, "VmRSS")]
        if stall:
            time.sleep(_STALL_SECONDS)
            sizes.append(megabytes(daemon, "VmRSS"))
            stalled.close()
        began = time.monotonic()
        for share in (0.1, 0.5, 1):
            while topics.committed() < share * count:
                assert daemon.poll() is None, daemon.log
                time.sleep(0.5)
            sizes.append(megabytes(daemon, "VmRSS"))
        cells = [f"{size:.0f}" for size in (*sizes, megabytes(daemon, "VmHWM"))]
    if not stall:
        cells.insert(1, "")
    print_row(client, f"{count:,} {name}", *cells, f"{time.monotonic() - began:.0f}")


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.faults.memory", description=__doc__)
    parser.add_argument("--backlog", type=int, default=5_000_000)
    parser.add_argument("--clients", nargs="+", choices=CLIENTS, default=CLIENTS)
    asked = parser.parse_args()
    loads = [
        ("padded to 900 KB", 1000, lambda _: _PADDED, True),
        ("nested 450,000 deep", 1000, lambda _: _DEEP, False),
        ("messages", asked.backlog, message, True),
    ]
    stages = "Start", "Stalled", "10% done", "50%", "100%", "Peak"
    start_table("Memory", "Resident, in MB.", "Client", "Backlog", *stages, "Seconds")
    with running_cluster(nodes=1) as cluster:
        for name, count, make, stall in loads:
            topics = Topics(Broker(cluster.address), CLIENTS[0])
            fill(topics, map(make, range(count)))
            for client in asked.clients:
                measure(cluster, client, name, topics, count, stall=stall)


if __name__ == "__main__":
    main()
