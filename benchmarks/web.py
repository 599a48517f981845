"""The HTTP API's speed: `python -m benchmarks.web [--seconds 5]`. Linux only.

The real `filterd serve` is held to one core and the load comes from another. Rates are work done
over the server's own CPU time, so a slow client does not lower them. The peer is a handler that
reads the body and answers `{}`, on the same server.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import load
from benchmarks.tables import print_row, start_table
from benchmarks.web_load import pace, request_of, saturate

CORPORA = ("zh-inbox", "uci-sms")
BATCH = 500
STEADY_RATE = 2000
FILTERD = ("-m", "filterd", "serve", "--listen")
PEER = ("-m", "benchmarks.web_peer")


class Server(NamedTuple):
    port: int
    pid: int

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def rate(self, requests: Sequence[bytes], seconds: float, connections: int) -> float:
        """Requests for each second of CPU time, after a short run to warm up."""
        saturate(self.port, requests, 0.2, connections)
        before = self.cpu_seconds()
        return saturate(self.port, requests, seconds, connections) / (self.cpu_seconds() - before)


@contextmanager
def started(arguments: Sequence[str], core: int) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, *arguments, f"127.0.0.1:{port}"]
    with subprocess.Popen(command, preexec_fn=lambda: os.sched_setaffinity(0, {core})) as process:
        try:
            _wait_until_ready(port, process)
            yield Server(port, process.pid)
        finally:
            process.terminate()


def _wait_until_ready(port: int, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 300
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionError):
            connection = HTTPConnection("127.0.0.1", port, timeout=300)
            connection.request("GET", "/readyz")
            if connection.getresponse().status == 200:
                return
        time.sleep(0.2)
    raise SystemExit("the server did not get ready")


def requests_from(corpus: str) -> tuple[list[bytes], list[bytes]]:
    """Each test message alone, and all of them in full batches."""
    messages = [
        {"id": f"m{n}", "text": text, "sender": f"+86138{n:08}", "recipient": f"+86139{n:08}"}
        for n, text in enumerate(load(corpus, "test").texts)
    ]
    batches = [messages[end - BATCH : end] for end in range(BATCH, len(messages) + 1, BATCH)]

    def request(document: object) -> bytes:
        return request_of("/v1/check", json.dumps(document, ensure_ascii=False).encode())

    return list(map(request, messages)), list(map(request, batches))


def measure(server: Server, corpus: str, seconds: float) -> tuple[float, float, float, float]:
    singles, batches = requests_from(corpus)
    single_rate = server.rate(singles, seconds, connections=16)
    p50, p99 = np.percentile(pace(server.port, singles, seconds, STEADY_RATE), [50, 99]) * 1000
    return single_rate, p50, p99, server.rate(batches, seconds, connections=2) * BATCH


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5, help="the length of each load")
    seconds = parser.parse_args().seconds
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {cores[0]})
    with started(FILTERD, cores[-1]) as filterd, started(PEER, cores[-1]) as peer:
        start_table(
            "HTTP",
            f"One core, {seconds:g} s a load. Rates are for a second of the server's CPU time. "
            "Latency runs from when a request was due.",
            *("Messages", "Measure", "filterd", "Empty handler", "Ratio", "Target", "Met"),
        )
        measures = (
            ("Single checks a second", ",.0f", 5000, None),
            (f"p50 at {STEADY_RATE:,} a second, ms", ".2f", None, None),
            (f"p99 at {STEADY_RATE:,} a second, ms", ".2f", None, 5),
            (f"Messages a second, in batches of {BATCH}", ",.0f", 100_000, None),
        )
        for corpus in CORPORA:
            figures = measure(filterd, corpus, seconds), measure(peer, corpus, seconds)
            for (name, style, least, most), ours, theirs in zip(measures, *figures, strict=True):
                shown = f"{ours:{style}}", f"{theirs:{style}}", f"{ours / theirs:.2f}"
                print_row(corpus, name, *shown, *_verdict(ours, least, most))


def _verdict(figure: float, least: int | None, most: int | None) -> tuple[str, str]:
    if least:
        return f"≥ {least:,}", "yes" if figure >= least else "NO"
    if most:
        return f"≤ {most:,}", "yes" if figure <= most else "NO"
    return "", ""


if __name__ == "__main__":
    main()
