"""A file or a pipe, read in blocks of whole lines."""

import io
import re
import select
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from filterd.errors import FilterdError

BLOCK_BYTES = 1 << 20
MAX_ROW_BYTES = 128 << 20
PIPE_WAIT_SECONDS = 0.05

# The NUL is the second half of a line end in UTF-16.
_WHOLE_LINES = re.compile(rb".*[\r\n]\0?", re.DOTALL)


@dataclass(frozen=True)
class Source:
    name: str
    stream: io.BufferedReader
    on_note: Callable[[str], None]
    on_progress: Callable[[float, float | None], None]

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def note(self, text: str, line: int | None = None) -> None:
        self.on_note(f"{place(self.name, line)}: {text}")

    def error(self, text: str, line: int | None = None) -> FilterdError:
        return FilterdError(f"{place(self.name, line)}: {text}")


def name_of(path: str) -> str:
    return "standard input" if path == "-" else str(path)


def place(name: str, line: int | None) -> str:
    return name if line is None else f"{name}, line {line}"


@contextmanager
def open_stream(path: str) -> Iterator[io.BufferedReader]:
    if path == "-":
        yield cast(io.BufferedReader, sys.stdin.buffer)
        return
    try:
        stream = Path(path).open("rb")  # noqa: SIM115 (the caller's own errors must pass untouched)
    except OSError as error:
        raise FilterdError(f"cannot read {path}: {error.strerror}") from error
    with stream:
        yield stream


def read_blocks(source: Source) -> Iterator[bytes]:
    """Blocks that end at a line end, but for the last."""
    stream = source.stream
    size = None
    if stream.seekable():
        start = stream.tell()
        size = stream.seek(0, io.SEEK_END) - start
        stream.seek(start)
    done = 0
    unfinished = bytearray()
    while data := stream.read(BLOCK_BYTES) if size is not None else _read_pipe(stream):
        done += len(data)
        source.on_progress(done, size)
        if lines := _WHOLE_LINES.match(data):
            yield bytes(unfinished) + lines[0]
            unfinished = bytearray(data[lines.end() :])
        else:
            unfinished += data
        if len(unfinished) > MAX_ROW_BYTES:
            raise source.error(f"has a line of over {MAX_ROW_BYTES >> 20} MiB")
    if unfinished:
        yield bytes(unfinished)


def _read_pipe(stream: io.BufferedReader) -> bytes:
    """Wait for something, then take what follows soon after it."""
    data = bytearray(stream.read1(BLOCK_BYTES))
    deadline = time.monotonic() + PIPE_WAIT_SECONDS
    while 0 < len(data) < BLOCK_BYTES and (wait := deadline - time.monotonic()) > 0:
        ready, _, _ = select.select([stream], [], [], wait)
        if not ready or not (more := stream.read1(BLOCK_BYTES)):
            break
        data += more
    return bytes(data)
