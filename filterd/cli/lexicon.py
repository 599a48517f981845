from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from filterd.cli.terminal import printable, progress_bar

app = typer.Typer(help="Dictionaries that teach `train` related words.", no_args_is_help=True)


class Kind(StrEnum):
    hownet = "hownet"
    wordnet = "wordnet"


@app.command()
def install(
    kind: Annotated[Kind, typer.Argument(help="HowNet for Chinese, WordNet for English.")],
    source: Annotated[
        Path | None,
        typer.Option("--from", help="A folder, file or archive to read, in place of a download."),
    ] = None,
) -> None:
    """Install a lexicon, from its publisher or from a path."""
    from filterd.training.lexicon import store

    with progress_bar() as progress:
        lexicon = store.install(kind.value, source, progress)
    print(
        f"Installed {lexicon.name} ({lexicon.edition}, {len(lexicon.words):,} words) "
        f"as {printable(str(store.stored_path(lexicon.name)))}"
    )
