"""The files of a dictionary, whether in a folder or an archive. Nothing is unpacked to disk."""

import io
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from charset_normalizer import from_bytes

from filterd.errors import FilterdError

MAX_FILE_BYTES = 1 << 30


class Bundle:
    """Files by their names in lower case. Of two with one name, the less deeply nested is read."""

    def __init__(
        self, openers: dict[str, Callable[[], IO[bytes] | None]], chosen: str = ""
    ) -> None:
        self._openers = {
            PurePosixPath(path).name.lower(): openers[path]
            for path in sorted(openers, key=lambda path: (path.count("/"), path), reverse=True)
        }
        self.names = sorted(self._openers)
        self.chosen = chosen.lower()  # the file that the user pointed at, if any

    def read(self, name: str) -> bytes:
        file = self._openers[name]() if name in self._openers else None
        if file is None:
            raise FilterdError(f"{name} is missing")
        with file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise FilterdError(f"{name} is over {MAX_FILE_BYTES >> 30} GiB")
        return data

    def lines(self, name: str) -> list[str]:
        match = from_bytes(self.read(name), cp_isolation=["utf_8", "gb18030"], threshold=1e9).best()
        if match is None:
            raise FilterdError(f"{name} is neither UTF-8 nor GB18030 text")
        return str(match).splitlines()

    def fields(self, name: str, count: int, separator: str | None = None) -> Iterator[list[str]]:
        """The fields of each line that is not blank."""
        for number, line in enumerate(self.lines(name), 1):
            fields = [field.strip() for field in line.split(separator)]
            if len(fields) == count:
                yield fields
            elif line.strip():
                raise FilterdError(f"{name}, line {number}: expected {count} fields")


@contextmanager
def open_bundle(path: Path) -> Iterator[Bundle]:
    """A plain file brings the files beside it."""
    try:
        if path.is_dir():
            yield Bundle(_folder(path, depth=3))
        elif tarfile.is_tarfile(path):
            with tarfile.open(path) as tar:
                yield Bundle({m.name: partial(tar.extractfile, m) for m in tar if m.isfile()})
        elif zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                yield Bundle({name: partial(archive.open, name) for name in archive.namelist()})
        else:
            yield Bundle(_folder(path.parent, depth=2), chosen=path.name)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise FilterdError(f"the archive is damaged: {error}") from error
    except OSError as error:
        raise FilterdError(error.strerror or str(error)) from error


def _folder(folder: Path, depth: int) -> dict[str, Callable[[], IO[bytes] | None]]:
    paths = (path for level in range(depth) for path in folder.glob("*/" * level + "*"))
    return {path.as_posix(): partial(io.FileIO, path) for path in paths if path.is_file()}
