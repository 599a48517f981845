import sys
from typing import Annotated

import typer

from filterd.cli import options
from filterd.cli.terminal import note, progress_bar
from filterd.progress import unreported


def score(
    file: Annotated[
        str, typer.Argument(help="CSV, TSV, JSON Lines, xlsx or a message a line; - is stdin.")
    ],
    model: options.ModelFile = None,
    rules: options.RulesFile = None,
    pass_categories: options.PassCategories = None,
    config: options.ConfigFile = None,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
) -> None:
    """Decide every message in a file, and print the decisions as JSON Lines, in order."""
    from filterd.files.messages import read_messages
    from filterd.policy.decision import json_lines
    from filterd.policy.message import Message
    from filterd.policy.policy import Policy
    from filterd.settings import load_settings

    settings = load_settings(config, model=model, rules=rules, pass_categories=pass_categories)
    policy = Policy.from_settings(settings)
    done = 0
    with progress_bar() as bar:
        # Decisions on the terminal are their own progress, and a bar would write over them.
        progress = unreported if sys.stdout.isatty() else bar
        for rows in read_messages(
            file, progress=progress, text_column=text_column, encoding=encoding, note=note
        ):
            messages = [
                Message(
                    row.text,
                    number if row.id is None else row.id,
                    row.sender,
                    row.recipient,
                    row.channel,
                )
                for number, row in enumerate(rows, done + 1)
            ]
            sys.stdout.buffer.write(json_lines(policy.decide_now(messages)))
            sys.stdout.buffer.flush()
            done += len(rows)
