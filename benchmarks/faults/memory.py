"""The daemon's memory under a backlog, with its output stalled, and with awkward records."""

import argparse
import time
from contextlib import ExitStack

from benchmarks.faults.stage import CLIENTS, message, running_cluster
from benchmarks.kafka.traffic import DEEP, PADDED
from benchmarks.tables import print_row, start_table
from tests.broker.process import Process, megabytes
from tests.broker.topics import Broker, Topics, eventually
from tests.web.fetch import get

_STALL_SECONDS = 10
# It would take ten minutes over the whole backlog.
_MOST_READ = {"kafka-python": 500_000}
_LOADS = {
    "padded": ("padded to 900 KB", 500, lambda _: PADDED, "none"),
    "deep": ("nested 450,000 deep", 500, lambda _: DEEP, "none"),
    "zstd": ("messages, ten texts in zstd", 200_000, message, "zstd"),
    "backlog": ("messages", 5_000_000, message, "none"),
}


def measure(cluster, client, name, topics, count):
    """The daemon has default settings, but for forwarding and its login."""
    topics.group += "-next"
    changes = {"client": client, "consumer": {}, "start_from": "earliest", **topics.forwarding()}
    with ExitStack() as stack, ExitStack() as stalled:
        stalled.enter_context(topics.refusing_writes(topics.output))
        daemon = Process(
            cluster.folder / topics.group, topics.table(**changes | cluster.login(client))
        )
        stack.callback(daemon.wait)
        stack.callback(daemon.kill)
        eventually(lambda: "Reading" in daemon.log, 180)
        sizes = [megabytes(daemon, "VmRSS")]
        time.sleep(_STALL_SECONDS)
        assert daemon.poll() is None, daemon.log
        sizes.append(megabytes(daemon, "VmRSS"))
        assert get(f"{daemon.url}/readyz")[0] == 503
        assert get(f"{daemon.url}/healthz")[0] == 200
        stalled.close()
        goal = min(count, _MOST_READ.get(client, count))
        for share in (0.1, 0.5, 1):
            while topics.committed() < share * goal:
                assert daemon.poll() is None, daemon.log
                time.sleep(0.5)
            sizes.append(megabytes(daemon, "VmRSS"))
        cells = [f"{size:.0f}" for size in (*sizes, megabytes(daemon, "VmHWM"))]
    print_row(client, f"{count:,} {name}", f"{goal:,}", *cells)


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.faults.memory", description=__doc__)
    parser.add_argument("--loads", nargs="+", choices=_LOADS, default=_LOADS)
    parser.add_argument("--clients", nargs="+", choices=CLIENTS, default=CLIENTS)
    asked = parser.parse_args()
    stages = "Start", "Stalled", "10% read", "50%", "100%", "Peak"
    start_table("Memory", "Resident, in MB.", "Client", "Backlog", "Read", *stages)
    with running_cluster(nodes=1) as cluster:
        for name, count, make, compression in map(_LOADS.get, asked.loads):
            topics = Topics(Broker(cluster.address), CLIENTS[0])
            topics.fill(((make(n), b"%d" % (n % 1000), None) for n in range(count)), compression)
            for client in asked.clients:
                measure(cluster, client, name, topics, count)


if __name__ == "__main__":
    main()
