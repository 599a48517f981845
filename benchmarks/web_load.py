"""A small HTTP load generator for a server on loopback. Every run is bounded in time."""

import itertools
import select
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import httptools

_PATIENCE_SECONDS = 10


def request_of(path: str, body: bytes) -> bytes:
    head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body


class Line:
    """A kept-alive connection, with one request at a time."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._connection = connection
        self._parser = httptools.HttpResponseParser(self)
        self._answered = False
        self.fileno = connection.fileno

    def ask(self, request: bytes) -> None:
        self._answered = False
        self._connection.sendall(request)

    def hear(self) -> bool:
        """Read what has come, and say whether the answer is whole."""
        data = self._connection.recv(1 << 17)
        self._parser.feed_data(data)
        if not data or self._parser.get_status_code() != 200:
            raise SystemExit("the server hung up, or did not answer 200")
        return self._answered

    def on_message_complete(self) -> None:
        self._answered = True


@contextmanager
def _lines(port: int, count: int) -> Iterator[list[Line]]:
    with ExitStack() as stack:
        yield [
            Line(stack.enter_context(socket.create_connection(("127.0.0.1", port))))
            for _ in range(count)
        ]


def saturate(port: int, requests: Sequence[bytes], seconds: float, connections: int) -> int:
    """Ask again as soon as each answer comes, and return how many came."""
    supply, answers = itertools.cycle(requests), 0
    with _lines(port, connections) as busy:
        end = time.perf_counter() + seconds
        for line in busy:
            line.ask(next(supply))
        while busy:
            if not (readable := select.select(busy, [], [], _PATIENCE_SECONDS)[0]):
                raise SystemExit("the server stopped answering")
            for line in filter(Line.hear, readable):
                answers += 1
                if time.perf_counter() < end:
                    line.ask(next(supply))
                else:
                    busy.remove(line)
    return answers


def pace(port: int, requests: Sequence[bytes], seconds: float, rate: int) -> list[float]:
    """Ask at a steady rate, and return the seconds from when each request was due to its answer.

    A request that finds every connection busy waits, and the wait counts.
    """
    supply, total, sent = itertools.cycle(requests), int(seconds * rate), 0
    due_times: dict[Line, float] = {}
    latencies: list[float] = []
    with _lines(port, 64) as idle:
        start = time.perf_counter()
        while len(latencies) < total:
            now, due = time.perf_counter(), start + sent / rate
            if now > start + seconds + _PATIENCE_SECONDS:
                raise SystemExit("the server cannot keep up")
            can_send = idle and sent < total
            if can_send and due <= now:
                # In turn, so that no connection sits unused until the server closes it.
                line = idle.pop(0)
                due_times[line], sent = due, sent + 1
                line.ask(next(supply))
                continue
            readable = select.select(due_times, [], [], due - now if can_send else 1)[0]
            for line in filter(Line.hear, readable):
                latencies.append(time.perf_counter() - due_times.pop(line))
                idle.append(line)
    return latencies
