"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

_READING = "Reading files"

ModelFile = Annotated[
    Path | None, typer.Option(help="A model file.", show_default="the starter", metavar="FILE")
]
HamLabels = Annotated[
    list[str] | None,
    typer.Option(
        "--ham",
        help="Another label that means legitimate.",
        metavar="LABEL",
        rich_help_panel=_READING,
    ),
]
TextColumn = Annotated[
    str | None,
    typer.Option(help="The column of texts.", show_default="detected", rich_help_panel=_READING),
]
LabelColumn = Annotated[
    str | None,
    typer.Option(help="The column of labels.", show_default="detected", rich_help_panel=_READING),
]
Encoding = Annotated[
    str | None,
    typer.Option(help="The file's encoding.", show_default="detected", rich_help_panel=_READING),
]
