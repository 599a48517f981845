"""A table's rows, turned into messages."""

from collections.abc import Iterator

from filterd.errors import FilterdError
from filterd.files.delimited import Record
from filterd.files.layout import Layout, Wanted, is_blank, trimmed
from filterd.files.row import Row
from filterd.files.source import Source


def table_rows(
    source: Source, batches: Iterator[list[Record]], layout: Layout, wanted: Wanted, joint: str
) -> Iterator[list[Row]]:
    """`joint` is what splitting a text by mistake would have taken out of it, if anything."""
    text = layout.columns["text"]
    label = layout.columns["label"] if wanted.labels else None
    extras = [
        (r, layout.columns[r])
        for r in ("id", "sender", "recipient", "channel")
        if r in layout.columns
    ]
    width, first_line, header = layout.width, layout.first_line, layout.header
    # A message in a single column may be the very word that heads it.
    heading = header[text] if len(header) > 1 else None
    for records in batches:
        rows: list[Row] = []
        for line, cells in records:
            if line < first_line:
                continue
            if len(cells) != width:
                if is_blank(cells):
                    continue
                try:
                    cells = _fitted(source, line, cells, layout, joint)
                except FilterdError:
                    yield rows
                    raise
            row = Row(line, cells[text])
            if not row.text.strip() and is_blank(cells):
                continue
            if row.text == heading and cells == header:
                source.note("skipped as a repeat of the header", line)
                continue
            if label is not None:
                row.label = cells[label]
            for role, i in extras:
                setattr(row, role, cells[i].strip() or None)
            rows.append(row)
        yield rows


def _fitted(source: Source, line: int, cells: list[str], layout: Layout, joint: str) -> list[str]:
    """The cells of a row that is wider or narrower than its table."""
    text, width = layout.columns["text"], layout.width
    if len(cells) <= text and joint:
        raise source.error(
            f"ends before column {text + 1}, which has the text; "
            "a message with a line break in it needs quotes around it",
            line,
        )
    cells = trimmed(cells)
    if len(cells) <= width or not joint:
        return cells[:width] + [""] * (width - len(cells))
    if text == width - 1:
        return [*cells[:text], joint.join(cells[text:])]
    raise source.error(
        f"has {len(cells)} cells where the table has {width}; "
        f"a message with {joint!r} in it needs quotes around it",
        line,
    )
