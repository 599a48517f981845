"""Streaming the messages of a file."""

from collections.abc import Callable, Iterator

from filterd.files.formats import read_rows
from filterd.files.layout import Wanted
from filterd.files.row import Row
from filterd.progress import Progress, unreported

__all__ = ["Row", "read_messages"]


def read_messages(
    path: str,
    *,
    progress: Progress = unreported,
    text_column: str | None = None,
    encoding: str | None = None,
    note: Callable[[str], None] = lambda text: None,
) -> Iterator[list[Row]]:
    """Batches of a file's messages, in order; "-" is standard input. Labels are ignored.

    `note` hears of what the user should know, such as a title that was skipped. A row that cannot
    be read raises FilterdError, after the rows before it have been yielded.
    """
    return read_rows(path, Wanted(False, text_column), encoding, progress, note)
