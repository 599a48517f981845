import os
import sys
from typing import Annotated

import typer

from filterd.cli import options
from filterd.cli.terminal import note, progress_bar
from filterd.progress import unreported

# Scoring releases the GIL and the rest does not, so more threads than this gain nothing.
_MOST_THREADS = 4
_SHARE = 1000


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
    from concurrent.futures import ThreadPoolExecutor

    from filterd.files.messages import read_messages
    from filterd.policy.decision import json_lines
    from filterd.policy.message import Message
    from filterd.policy.policy import Policy
    from filterd.settings import load_settings

    settings = load_settings(config, model=model, rules=rules, pass_categories=pass_categories)
    policy = Policy.from_settings(settings)
    done = 0
    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    with progress_bar() as bar, ThreadPoolExecutor(threads) as pool:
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
            shares = (messages[at : at + _SHARE] for at in range(0, len(messages), _SHARE))
            for decisions in pool.map(policy.decide_now, shares):
                sys.stdout.buffer.write(json_lines(decisions))
            sys.stdout.buffer.flush()
            done += len(rows)
