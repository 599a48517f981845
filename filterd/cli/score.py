import sys
from pathlib import Path
from typing import Annotated

import typer

from filterd.cli.terminal import progress_bar
from filterd.progress import unreported


def score(
    file: Annotated[
        str, typer.Argument(help="CSV, TSV, JSON Lines, xlsx or a message a line; - is stdin.")
    ],
    model: Annotated[
        Path | None, typer.Option(help="A model file.", show_default="the starter")
    ] = None,
    config: Annotated[
        Path | None, typer.Option(help="A TOML settings file, for its model and thresholds.")
    ] = None,
    text_column: Annotated[
        str | None, typer.Option(help="The column that holds the text.", show_default="detected")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="The file's encoding.", show_default="detected")
    ] = None,
) -> None:
    """Decide every message in a file, and print the decisions as JSON Lines, in order."""
    from filterd.files.messages import read_messages
    from filterd.policy.decision import json_lines
    from filterd.policy.message import Message
    from filterd.policy.policy import Policy
    from filterd.settings import load_settings

    policy = Policy.from_settings(load_settings(config, model=model))
    done = 0
    with progress_bar() as bar:
        # Decisions on the terminal are their own progress, and a bar would write over them.
        progress = unreported if sys.stdout.isatty() else bar
        for rows in read_messages(
            file, progress=progress, text_column=text_column, encoding=encoding
        ):
            messages = [
                Message(row.text, number if row.id is None else row.id, row.sender, row.recipient)
                for number, row in enumerate(rows, done + 1)
            ]
            sys.stdout.buffer.write(json_lines(policy.decide_now(messages)))
            sys.stdout.buffer.flush()
            done += len(rows)
