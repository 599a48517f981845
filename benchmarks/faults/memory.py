"""The daemon's memory under a backlog, with its output stalled, and with awkward records."""

import argparse
import time
from contextlib import ExitStack

from benchmarks.faults.stage import CLIENTS, message, running_cluster
from benchmarks.tables import print_row, start_table
from tests.broker.process import Process, megabytes
from tests.broker.topics import Broker, Topics, eventually

_STALL_SECONDS = 20
_DEEP = b'{"text":"hi","x":' + b"[" * 450_000 + b"]" * 450_000 + b"}"
_PADDED = b'{"text":"hi","x":"' + b"x" * 900_000 + b'"}'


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
            topics.fill((make(n), b"%d" % (n % 1000), None) for n in range(count))
            for client in asked.clients:
                measure(cluster, client, name, topics, count, stall=stall)


if __name__ == "__main__":
    main()
