from pathlib import Path
from typing import Annotated

import typer

from filterd.cli.terminal import printable


def inspect(
    model: Annotated[
        Path | None, typer.Argument(help="A model file.", show_default="the starter")
    ] = None,
) -> None:
    """Show what a model holds and how it was trained."""
    import filterd
    from filterd.model.summary import summary

    for name, value in summary(filterd.load(model)).items():
        print(printable(f"{name:22}{value}"))
