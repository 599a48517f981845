"""The sheets of an xlsx workbook, as rows of text."""

import io
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from filterd.files.delimited import Record
from filterd.files.source import Source

BATCH_ROWS = 4096


def sheets(source: Source, data: io.BufferedIOBase) -> Iterator[tuple[str, Iterator[list[Record]]]]:
    """The name and the rows of each visible sheet."""
    # openpyxl gives formulas or their results, never both; most workbooks need no second view.
    results = cache(partial(_open, source, data, results=True))
    for sheet in _open(source, data, results=False).worksheets:
        if sheet.sheet_state == "visible":
            yield sheet.title, _batches(source, sheet, results)
        else:
            source.note(f"skipped the hidden sheet {sheet.title!r}")


def _open(source: Source, data: io.BufferedIOBase, results: bool) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            return openpyxl.load_workbook(data, read_only=True, data_only=results)
    except Exception as error:  # a damaged archive fails in many ways
        raise source.error(f"is a zip archive, but not a readable xlsx file: {error}") from error


def _batches(source: Source, sheet: Any, results: Callable[[], Any]) -> Iterator[list[Record]]:
    total = sheet.max_row
    records = _records(sheet, results)
    try:
        while batch := list(islice(records, BATCH_ROWS)):
            source.on_progress(batch[-1][0], total)
            yield batch
    except Exception as error:
        raise source.error(f"the sheet {sheet.title!r} is damaged: {error}") from error


def _records(sheet: Any, results: Callable[[], Any]) -> Iterator[Record]:
    computed = None
    for number, cells in _rows(sheet):
        if any(cell.data_type == "f" for cell in cells):
            computed = computed or _rows(results()[sheet.title])
            row = next(row for n, row in computed if n == number)
            # A program that saves the message "=) hi" makes it a formula with no result.
            cells = [
                cell if result.value is None and result.data_type != "str" else result
                for cell, result in zip(cells, row, strict=True)
            ]
        yield number, [_text(cell.value) for cell in cells]


def _rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs state too few rows, and the rest would be lost
    return enumerate(sheet.iter_rows(), 1)


def _text(value: object) -> str:
    if isinstance(value, str):
        return unescape(value).replace("\r\n", "\n")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
