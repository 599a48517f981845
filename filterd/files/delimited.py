"""Lines split into cells, with or without quoting."""

import csv
import re
from collections.abc import Iterator

from filterd.files.lines import Runs
from filterd.files.source import MAX_ROW_BYTES, Source

Record = tuple[int, list[str]]  # the line that a row starts on, and its cells

csv.field_size_limit(MAX_ROW_BYTES)

_QUOTED_CELL = re.compile(r'(?<![^\t\n])"((?:[^"]++|"")*+)(?:"(?![^\t\n])|\Z)')


def split_rows(source: Source, runs: Runs, delimiter: str) -> Iterator[list[Record]]:
    """Batches of rows. Rows before a fault are yielded before it is raised."""
    quoting = True
    held: list[str] = []  # the lines of a row whose quote is still open
    held_size = start = 0
    for number, lines in runs:
        quotes = quoting and any('"' in line for line in lines)
        if held and not quotes and held_size > 1 << 16:  # nothing here can close it
            held += lines
            held_size += sum(map(len, lines))
        else:
            if held:
                number, lines, quotes = start, held + lines, True
            if quotes and delimiter == "\t":
                quotes = quoting = _tsv_is_quoted(lines)
            if not quotes and delimiter == "\t":
                held = []
                yield _split_plainly(lines, number, delimiter)
                continue
            records, used, fault = split_quoted(lines, number, delimiter)
            yield records
            held, start = lines[used:], number + used
            held_size = sum(map(len, held))
            if fault:
                raise source.error(
                    'has a misplaced quote; a quoted cell ends at its closing ", and a " inside '
                    'it is written ""',
                    start,
                )
        if held_size > MAX_ROW_BYTES:
            break
    if held and delimiter == "\t" and _all_have_tabs(held):
        yield _split_plainly(held, start, delimiter)
    elif held:
        raise source.error("opens a quote that is never closed", start)


def split_quoted(lines: list[str], number: int, delimiter: str) -> tuple[list[Record], int, bool]:
    """The whole rows, how many lines they took, and whether bad quoting stopped the reading."""
    # Some files have a space after every delimiter; in the others, a space belongs to the text.
    starts = [line.partition(delimiter)[2][:1] for line in lines[:50] if delimiter in line]
    spaced = starts.count(" ") * 2 > len(starts) - starts.count('"')
    reader = csv.reader(
        [line + "\n" for line in lines],
        delimiter=delimiter,
        skipinitialspace=spaced,
        strict=True,
    )
    records: list[Record] = []
    used = 0
    try:
        for cells in reader:
            records.append((number + used, cells))
            used = reader.line_num
    except csv.Error as error:
        return records, used, "unexpected end of data" not in str(error)
    return records, used, False


def preview(lines: list[str], number: int, delimiter: str) -> list[Record]:
    """The rows of a file's first lines, however they are quoted, for telling its layout."""
    if delimiter == "\t" and not _tsv_is_quoted(lines):
        return _split_plainly(lines, number, delimiter)
    records, used, fault = split_quoted(lines, number, delimiter)
    return records + _split_plainly(
        lines[used:] if fault or not records else [], number + used, delimiter
    )


def _split_plainly(lines: list[str], number: int, delimiter: str) -> list[Record]:
    return list(enumerate([line.split(delimiter) for line in lines], number))


def _tsv_is_quoted(lines: list[str]) -> bool:
    """Whether a spreadsheet could have written these lines. Other programs never quote in TSV."""
    text = "\n".join(lines) + "\n"
    bare = _QUOTED_CELL.sub("\0", text)
    if '"' in bare:
        return False
    cells = _QUOTED_CELL.findall(text)
    # Quotes that open in one message and close in a later one would swallow the rows between.
    if any("\n" in cell[:-1] and "\t" in cell for cell in cells) and _all_have_tabs(lines):
        return False
    if any(re.search('["\t\n]', cell) for cell in cells):
        return True
    if len(cells) >= max(2, sum(map(bool, lines)) - 1):  # every row but the header has quotes
        return True
    return "," not in bare and all("," in cell for cell in cells)


def _all_have_tabs(lines: list[str]) -> bool:
    return all("\t" in line for line in lines if line.strip())
