"""Telling that a file has changed, without reading it."""

from collections.abc import Iterable
from pathlib import Path

# None for a file that is not there.
Stamps = dict[Path, tuple[int, ...] | None]


def stamps_of(paths: Iterable[Path]) -> Stamps:
    return {path: _stamp(path) for path in paths}


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        # This follows symbolic links, so swapping one is a change too.
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
