"""Telling a file's format from its content, and reading it."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

from filterd.files.delimited import Record, preview, split_quoted, split_rows
from filterd.files.jsonlines import json_rows, parsed
from filterd.files.layout import (
    Layout,
    Wanted,
    find_header,
    find_layout,
    has_labels,
    is_blank,
    is_regular,
)
from filterd.files.lines import Runs, read_lines
from filterd.files.row import Row
from filterd.files.source import Source, name_of, open_stream, read_blocks
from filterd.files.table import table_rows
from filterd.progress import Progress

HEAD_LINES = 500
DELIMITERS = "\t,;"
TABLE_SUFFIXES = {".csv", ".tsv", ".tab"}
JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "is an old or password-protected Office file; save it as xlsx or CSV",
    b"\x1f\x8b": "is compressed with gzip; unpack it first",
    b"\xfd7zXZ": "is compressed with xz; unpack it first",
    b"\x28\xb5\x2f\xfd": "is compressed with zstd; unpack it first",
    b"%PDF-": "is a PDF file; save the messages as CSV",
    b"PAR1\x15": "is a Parquet file; save it as CSV or JSON Lines",
    b"SQLite format 3\0": "is an SQLite database; export the messages as CSV",
}


def read_rows(
    path: str,
    wanted: Wanted,
    encoding: str | None,
    progress: Progress,
    note: Callable[[str], None],
) -> Iterator[list[Row]]:
    """Batches of a file's rows, none of them empty."""
    name = name_of(path)
    with open_stream(path) as stream:
        source = Source(name, stream, note, lambda *done: progress(f"Reading {name}", *done))
        blocks = read_blocks(source)
        first = next(blocks, b"")
        for magic, problem in UNREADABLE.items():
            if first.startswith(magic):
                raise source.error(problem)
        blocks = chain([first], blocks)
        if first.startswith(b"PK\3\4"):
            data = stream if stream.seekable() else io.BytesIO(b"".join(blocks))
            yield from filter(None, _workbook_rows(source, data, wanted))
        else:
            runs = read_lines(source, blocks, encoding)
            yield from filter(None, _text_rows(source, runs, wanted))


def _workbook_rows(source: Source, data: io.BufferedIOBase, wanted: Wanted) -> Iterator[list[Row]]:
    """Every sheet with a header; or, if none has one, every sheet."""
    from filterd.files.workbook import sheets  # openpyxl is slow to import

    tables = []
    for title, batches in sheets(source, data):
        first = next((batch for batch in batches if _filled(batch)), [])
        if head := _filled(first)[:HEAD_LINES]:
            header = find_header(head, wanted, surely_table=True)
            tables.append((title, chain([first], batches), head, header))
    any_header = any(header is not None for *_, header in tables)
    for title, records, head, header in tables:
        sheet = replace(source, name=f"{source.name}, sheet {title}") if len(tables) > 1 else source
        if any_header and header is None and not has_labels(head):
            sheet.note("skipped, as it has no column of messages")
            continue
        yield from table_rows(sheet, records, find_layout(sheet, head, header, wanted), wanted, "")


def _filled(records: list[Record]) -> list[Record]:
    return [record for record in records if not is_blank(record[1])]


def _text_rows(source: Source, runs: Runs, wanted: Wanted) -> Iterator[list[Row]]:
    for number, lines in runs:  # noqa: B007
        if (start := next((i for i, line in enumerate(lines) if line.strip()), None)) is not None:
            break
    else:
        return
    number, lines = number + start, lines[start:]
    runs = chain([(number, lines)], runs)
    if lines[0].startswith("```"):
        raise source.error("starts with a Markdown code fence; remove the ``` lines", number)
    if _is_json(source, lines):
        yield from json_rows(source, runs, wanted)
    elif table := _as_table(source, number, lines[:HEAD_LINES], wanted):
        delimiter, layout = table
        yield from table_rows(
            source, split_rows(source, runs, delimiter), layout, wanted, delimiter
        )
    elif wanted.labels or wanted.text_column not in (None, "1"):
        raise source.error(
            "has no columns; each row needs a label and a text, with a comma, a semicolon or a tab "
            "between them"
            if wanted.labels
            else f"has no column {wanted.text_column!r}"
        )
    else:
        for number, lines in runs:
            yield [Row(n, line) for n, line in enumerate(lines, number) if line.strip()]


def _is_json(source: Source, lines: list[str]) -> bool:
    head = [line for line in lines[:20] if line.strip()]
    if re.match(r'\s*(\[\s*\{|\{\s*\n)\s*"[^"\n]*"\s*:', "\n".join(head)):
        raise source.error(
            "is one JSON document, not JSON Lines; write one object a line, as `jq -c '.[]'` does"
        )
    objects = sum(isinstance(parsed(line), dict) for line in head)
    return objects * 2 >= len(head) or source.suffix in JSON_SUFFIXES


def _as_table(
    source: Source, number: int, lines: list[str], wanted: Wanted
) -> tuple[str, Layout] | None:
    """The delimiter and the layout; None for a file of one message a line."""
    named_table = source.suffix in TABLE_SUFFIXES
    surely_table = named_table or wanted.labels
    delimiters = "\t" if source.suffix == ".tsv" else ","
    delimiters += DELIMITERS.replace(delimiters, "") + "|"
    views = {delimiter: _filled(preview(lines, number, delimiter)) for delimiter in delimiters}
    views = {delimiter: rows for delimiter, rows in views.items() if rows}
    headers = {d: find_header(rows, wanted, surely_table) for d, rows in views.items()}
    widths = {d: len(views[d][i][1]) for d, i in headers.items() if i is not None}
    if widths:
        delimiter = max(widths, key=widths.__getitem__)
        return delimiter, find_layout(source, views[delimiter], headers[delimiter], wanted)
    found = [d for d in DELIMITERS if d in views and has_labels(views[d])] or [
        d
        for d in DELIMITERS
        if d in views
        and (surely_table or wanted.chosen() or (d == "\t" and len(views[d]) > 2))
        and (
            is_regular(views[d], wanted)
            or ((wanted.labels or (named_table and d == "\t")) and _all_split(views[d]))
        )
    ]
    if found:
        return found[0], find_layout(source, views[found[0]], None, wanted)
    if named_table and not wanted.labels and _is_one_quoted_column(lines, delimiters[0]):
        return delimiters[0], Layout({"text": 0}, width=1, first_line=1)
    return None


def _all_split(rows: list[Record]) -> bool:
    """Too few rows for a label to repeat, but each has two cells."""
    return len(rows) < 20 and all(len(cells) == 2 for _, cells in rows)


def _is_one_quoted_column(lines: list[str], delimiter: str) -> bool:
    """Whether a spreadsheet saved this column of messages, quoting where it had to."""
    records, _, fault = split_quoted(lines, 0, delimiter)
    return (
        not fault
        and all(len(cells) < 2 for _, cells in records)
        and any(lines[i].startswith('"') for i, _ in records)
    )
