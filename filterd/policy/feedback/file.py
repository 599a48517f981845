"""Reports in a local file of JSON Lines, which several processes may share."""

import fcntl
import os
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

from filterd.errors import FilterdError
from filterd.policy.feedback.report import BadReport, Report, Unstored, decode, encode
from filterd.policy.feedback.store import Entry
from filterd.policy.stamps import Stamps, stamps_of

_LOOK_SECONDS = 0.1


class FileStore:
    """The file is made at the first report. A later line about a text replaces an earlier one."""

    def __init__(self, path: str) -> None:
        self.name = path
        self._path = Path(path)
        self._stamps: Stamps = {}
        # What has been read, to tell lines added at the end from an edit.
        self._size = self._checksum = 0
        self._ids: set[str] = set()

    def catch_up(self) -> Iterator[Entry]:
        stamps = stamps_of([self._path])
        data = self._content()
        start = self._size if zlib.crc32(data[: self._size]) == self._checksum else 0
        entries = list(self._entries(data[start:], data.count(b"\n", 0, start) + 1))
        ids = {entry.report.id for entry in entries if entry.report}
        if entries and not (ids or start):
            # It is some other file, or one saved in another encoding: keep what is in force.
            raise FilterdError(f"{entries[0].problem} No line of the file is a report.")
        gone = set() if start else self._ids - ids
        self._stamps, self._ids = stamps, (self._ids - gone) | ids
        # A last line that is still open may grow, so it will be read again.
        self._size = data.rfind(b"\n") + 1
        self._checksum = zlib.crc32(data[: self._size])
        return iter([*(Entry(id, None) for id in gone), *entries])

    def news(self) -> Iterator[Entry]:
        time.sleep(_LOOK_SECONDS)
        return self.catch_up() if stamps_of([self._path]) != self._stamps else iter(())

    def append(self, report: Report, after: int) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with open(self._path, "a+b", buffering=0, opener=private) as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                size = file.seek(0, os.SEEK_END)
                # An editor or a crash may have left the last line open.
                is_open = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
                line = b"\n" * bool(is_open) + encode(report) + b"\n"
                if file.write(line) < len(line):
                    file.truncate(size)
                    raise Unstored(f"Cannot write to {self._path}: the disk is full.")
                os.fsync(file.fileno())
        except OSError as error:
            raise Unstored(f"Cannot write to {self._path}: {error.strerror}.") from None

    def close(self) -> None:
        pass

    def _content(self) -> bytes:
        try:
            with self._path.open("rb") as file:
                # So that a line is never read while it is half written.
                fcntl.flock(file, fcntl.LOCK_SH)
                return file.read()
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise FilterdError(f"Cannot read {self._path}: {error.strerror}.") from None

    def _entries(self, data: bytes, first: int) -> Iterator[Entry]:
        for number, line in enumerate(data.splitlines(), first):
            try:
                if line.strip():
                    report = decode(line)
                    yield Entry(report.id, report)
            except BadReport as error:
                yield Entry(None, None, problem=f"Line {number} of {self._path}: {error}")


def private(path: str, flags: int) -> int:
    """An opener for files that hold messages, which only their owner may read."""
    return os.open(path, flags, 0o600)
