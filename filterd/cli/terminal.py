"""Showing users' text and progress on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from filterd.progress import Progress


def printable(text: str) -> str:
    """Escape what a terminal would obey or hide. Line breaks stay."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, drawn only when that is a terminal."""
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda step, done, total: bar.update(
            task, description=step, completed=done, total=total
        )


def note(text: str) -> None:
    """Tell the user something without touching the command's output."""
    print(f"note: {printable(text)}", file=sys.stderr)
