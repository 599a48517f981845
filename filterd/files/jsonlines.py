"""JSON Lines: one object a line."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from filterd.errors import FilterdError
from filterd.files.layout import Wanted
from filterd.files.lines import Runs
from filterd.files.row import Row
from filterd.files.source import Source

# Not msgspec, which refuses half a surrogate pair; that is a text like any other.
_decode = json.JSONDecoder(strict=False).decode


def parsed(text: str) -> Any:
    """The JSON value, or None."""
    try:
        return _decode(text)
    except (ValueError, RecursionError):
        return None


def json_rows(source: Source, runs: Runs, wanted: Wanted) -> Iterator[list[Row]]:
    for number, lines in runs:
        rows = []
        try:
            for line, text in enumerate(lines, number):
                if text.strip():
                    rows.append(_row(source, line, text, wanted))
        except FilterdError:
            yield rows
            raise
        yield rows


@lru_cache(maxsize=256)
def _keys(names: tuple[str, ...], wanted: Wanted) -> dict[str, str]:
    return {role: names[i] for role, i in wanted.columns(list(names)).items()}


def _row(source: Source, line: int, text: str, wanted: Wanted) -> Row:
    record = parsed(text)
    if not isinstance(record, dict):
        raise source.error("is not a whole JSON object, as each line of JSON Lines must be", line)
    keys = _keys(tuple(record), wanted)
    for role in ("text", "label") if wanted.labels else ("text",):
        if role not in keys:
            raise source.error(
                f"has no {wanted.chosen().get(role, role)!r} field, only: {', '.join(record)}; "
                f"name the one to read with --{role}-column",
                line,
            )
    row = Row(line, "")
    for role, key in keys.items():
        value = record[key]
        if role == "label" and not wanted.labels:
            continue
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, str) or (role == "id" and type(value) is int):
            setattr(row, role, value)
        elif isinstance(value, int | float):
            setattr(row, role, json.dumps(value))
        elif role in ("text", "label"):
            raise source.error(f"the {key!r} field is not text", line)
    return row
