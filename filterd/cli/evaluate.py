from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from filterd.cli.options import Encoding, HamLabels, LabelColumn, ModelFile, TextColumn
from filterd.cli.terminal import note, printable, progress_bar
from filterd.errors import FilterdError

if TYPE_CHECKING:
    from filterd.training.evaluation.tables import Table


def evaluate(
    file: Annotated[str, typer.Argument(help="Labelled messages that the model has not seen.")],
    model: ModelFile = None,
    json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    report: Annotated[
        Path | None,
        typer.Option(help="Also write a page of charts and mistakes.", metavar="FILE.html"),
    ] = None,
    ham: HamLabels = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
) -> None:
    """Measure a model on labelled messages."""
    from json import dumps

    import msgspec

    import filterd
    from filterd.files.labelled import read_labelled
    from filterd.files.source import name_of
    from filterd.training.evaluation import figures, tables
    from filterd.training.evaluation.report import report_of

    if report is not None:
        _check_report(report, [Path(file), *([model] if model else [])])
    loaded = filterd.load(model)
    with progress_bar() as progress:
        columns = {"text_column": text_column, "label_column": label_column}
        labelled = read_labelled(
            [file], ham=ham or (), progress=progress, encoding=encoding, **columns
        )
        evaluation = figures.evaluate(loaded, labelled, progress)
    for text in evaluation.figures.notes:
        note(text)
    if json:
        # Escaped to ASCII, since a label may hold what a terminal would obey.
        print(dumps(msgspec.to_builtins(evaluation.figures), indent=2))
    else:
        blocks = map(_aligned, tables.tables_of(evaluation.figures))
        print(tables.headline(evaluation.figures), *blocks, sep="\n\n", flush=True)
    if report is not None:
        report.write_text(report_of(evaluation, Path(name_of(file)).name), "utf-8")
        note(f"wrote {report}, which quotes messages")


def _check_report(report: Path, inputs: list[Path]) -> None:
    if report.is_dir() or not report.parent.is_dir():
        raise FilterdError(f"{report}: the report needs a file name, in a folder that exists")
    if report.exists() and any(path.exists() and report.samefile(path) for path in inputs):
        raise FilterdError(f"{report}: the report would overwrite a file that it is made from")


def _aligned(table: "Table") -> str:
    from rich.cells import cell_len

    rows = [[*map(printable, row)] for row in (table.headings, *table.rows) if row]
    widths = [max(map(cell_len, column)) for column in zip_longest(*rows, fillvalue="")]
    lines = [table.title]
    for row in rows:
        pads = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=False)]
        cells = [row[0] + pads[0], *map(str.__add__, pads[1:], row[1:])]
        lines.append(f"  {'  '.join(cells)}".rstrip())
    return "\n".join(lines)
