"""The `filterd` command."""

import atexit
import gc
import sys

import typer

from filterd.cli import (
    check,
    demo,
    evaluate,
    export,
    feedback,
    inspect,
    lexicon,
    rules,
    run,
    score,
    serve,
    train,
)
from filterd.cli.terminal import printable
from filterd.errors import FilterdError

app = typer.Typer(
    help="A streaming spam filter for SMS and chat.",
    no_args_is_help=True,
    add_completion=False,
    # Typer's tracebacks can show local variables, which hold private messages.
    pretty_exceptions_enable=False,
)
for command in (
    demo.demo,
    run.run,
    serve.serve,
    check.check,
    score.score,
    feedback.feedback,
    train.train,
    evaluate.evaluate,
    inspect.inspect,
):
    app.command()(command)
app.add_typer(rules.app, name="rules")
app.add_typer(export.app, name="export")
app.add_typer(lexicon.app, name="lexicon")


def main() -> None:
    # Walking all that numba imports, again and again and at the exit, is a quarter of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="filterd")
    except (FilterdError, OSError) as error:
        print(f"filterd: {printable(str(error))}", file=sys.stderr)
        sys.exit(1)
