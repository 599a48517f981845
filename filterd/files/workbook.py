"""The sheets of an xlsx workbook, as rows of text."""

import io
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

from filterd.files.delimited import Record
from filterd.files.source import Source

BATCH_ROWS = 4096


def sheets(source: Source, data: io.BufferedIOBase) -> Iterator[tuple[str, Iterator[list[Record]]]]:
    """The name and the rows of each visible sheet."""
    import openpyxl  # slow to import, and seldom needed

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = openpyxl.load_workbook(data, read_only=True, data_only=True)
    except Exception as error:  # a damaged archive fails in many ways
        raise source.error(f"is a zip archive, but not a readable xlsx file: {error}") from error
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            yield sheet.title, _batches(source, sheet)
        else:
            source.note(f"skipped the hidden sheet {sheet.title!r}")


def _batches(source: Source, sheet: Any) -> Iterator[list[Record]]:
    total = sheet.max_row
    sheet.reset_dimensions()  # some programs state too few rows, and the rest would be lost
    rows = enumerate(sheet.iter_rows(values_only=True), 1)
    try:
        while batch := [(n, list(map(_text, row))) for n, row in islice(rows, BATCH_ROWS)]:
            source.on_progress(batch[-1][0], total)
            yield batch
    except Exception as error:
        raise source.error(f"the sheet {sheet.title!r} is damaged: {error}") from error


def _text(value: object) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(value, str):
        return unescape(value).replace("\r\n", "\n")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
