import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import filterd
from filterd.cli.options import Encoding, HamLabels, LabelColumn, TextColumn
from filterd.cli.terminal import note, printable, progress_bar
from filterd.errors import FilterdError

if TYPE_CHECKING:
    from filterd.files.labelled import Labelled
    from filterd.model.model import Model
    from filterd.training.train import Trained

_LABELS_SHOWN = 60


def _method(meaning: str, default: str, metavar: str = "NAME") -> Any:
    return typer.Option(
        help=meaning, show_default=default, metavar=metavar, rich_help_panel="Methods"
    )


def train(
    files: Annotated[list[str], typer.Argument(help="Labelled CSV, TSV, JSON Lines or xlsx.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    unlabelled: Annotated[
        list[str] | None, typer.Option(help="Raw traffic to mine patterns from.", metavar="FILE")
    ] = None,
    base: Annotated[
        str | None, typer.Option(help="A model to adapt.", metavar="starter|FILE")
    ] = None,
    max_false_block: Annotated[
        float | None,
        typer.Option(help="Set the threshold to block at most this share of ham.", metavar="RATE"),
    ] = None,
    gate: Annotated[
        str | None,
        typer.Option(
            help="Write nothing if the model does worse on these labelled messages than the rival.",
            metavar="FILE",
        ),
    ] = None,
    rival: Annotated[
        str | None,
        typer.Option(
            help="The model in service.", show_default="the output", metavar="starter|FILE"
        ),
    ] = None,
    kinds_only: Annotated[
        bool, typer.Option("--kinds-only", help="Only name kinds; never block.")
    ] = False,
    recipe: Annotated[
        str | None, _method("A patent's number, to follow it as written.", "none")
    ] = None,
    expand: Annotated[
        str | None, _method("The kinds of pattern, or none.", "association,hypernym", "KINDS")
    ] = None,
    measure: Annotated[str | None, _method("How words are selected.", "chi2")] = None,
    classifier: Annotated[str | None, _method("svm, bayes or ridge.", "svm")] = None,
    values: Annotated[str | None, _method("counts, binary or tfidf.", "counts")] = None,
    more: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            help="Any option in docs/training.md.",
            metavar="NAME=VALUE",
            rich_help_panel="Methods",
        ),
    ] = None,
    ham: HamLabels = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    encoding: Encoding = None,
) -> None:
    """Train a model on labelled messages."""
    from filterd.files.labelled import read_labelled
    from filterd.files.messages import read_messages
    from filterd.model.file import write_model
    from filterd.training import train as training
    from filterd.training.evaluation.gate import Gate
    from filterd.training.lexicon.store import installed
    from filterd.training.options import options_from

    flags = {"expand": expand, "measure": measure, "classifier": classifier, "values": values}
    given: dict[str, Any] = flags | {
        "max_false_block": max_false_block,
        "kinds_only": kinds_only or None,
    }
    given |= dict(map(_name_and_value, more or ()))
    recipe = given.pop("recipe", recipe)
    options = options_from(recipe, **{k: v for k, v in given.items() if v is not None})
    _check_output(output, [*files, *(unlabelled or ()), *([gate] if gate else [])])
    if rival is not None and gate is None:
        raise FilterdError("--rival needs --gate FILE, the messages to compare the models on")
    if gate is not None and options.kinds_only:
        raise FilterdError("a model that only names kinds blocks nothing, so cannot take --gate")
    if gate is not None and rival is None and not output.exists():
        raise FilterdError(f"{output} does not exist yet: name the model in service with --rival")
    base_model = None if base is None else _load(base)
    wants_lexicon = "hypernym" in options.expand and base is None
    lexicons = installed() if wants_lexicon else []

    with progress_bar() as progress:
        reading: dict[str, Any] = {
            "progress": progress,
            "text_column": text_column,
            "encoding": encoding,
        }
        with_labels: dict[str, Any] = reading | {"ham": ham or (), "label_column": label_column}
        labelled, check = read_labelled(files, **with_labels), None
        if gate is not None:
            held_back = read_labelled([gate], **with_labels)
            labelled.notes += held_back.notes
            check = Gate(_load(rival or output), held_back, labelled.texts)
        raw = [
            row.text
            for path in unlabelled or ()
            for rows in read_messages(path, note=labelled.notes.append, **reading)
            for row in rows
        ]
    _show_reading(labelled)
    if wants_lexicon and not lexicons:
        note(
            "no lexicon is installed, so there are no hypernym patterns;"
            " see `filterd lexicon install`"
        )
    with progress_bar() as progress:
        trained = training.train(
            labelled, options, unlabelled=raw, lexicons=lexicons, base=base_model, progress=progress
        )
    if check is not None:
        print(check.admit(trained.model))
    _show_result(trained, output, write_model(trained.model, output).id)


def _load(name: str | Path) -> "Model":
    return filterd.load(None if name == "starter" else name)


def _name_and_value(pair: str) -> tuple[str, str]:
    name, equals, value = pair.partition("=")
    if not equals:
        raise FilterdError(f"--set takes NAME=VALUE, not {pair!r}")
    return name.replace("-", "_"), value


def _check_output(output: Path, inputs: list[str]) -> None:
    """Before the work, not after it."""
    # The model is renamed into place, which would replace a pipe or a device.
    if (output.exists() and not output.is_file()) or not output.parent.is_dir():
        raise FilterdError(f"{output}: the model needs a file name, in a folder that exists")
    if not os.access(output.parent, os.W_OK):
        raise FilterdError(f"{output}: cannot write the model: its folder is read-only")
    if output.resolve() in (Path(path).resolve() for path in inputs):
        raise FilterdError(f"{output}: the model would overwrite its own training file")


def _show_reading(labelled: "Labelled") -> None:
    print(f"Read {len(labelled.texts):,} messages:")
    for written, reading in list(labelled.readings.items())[:_LABELS_SHOWN]:
        meaning = {"ham": "legitimate", "spam": "spam"}.get(reading.label, "a kind of spam")
        print(printable(f"  {reading.count:9,}  {written}: {meaning}"), flush=True)
    if len(labelled.readings) > _LABELS_SHOWN:
        print(f"  and {len(labelled.readings) - _LABELS_SHOWN:,} more labels")
    for text in labelled.notes:
        note(text)


def _show_result(trained: "Trained", output: Path, model_id: str) -> None:
    for text in trained.notes:
        note(text)
    if not trained.model.kinds_only:
        threshold, (_, spam, scores) = trained.model.block_from, trained.held_out
        blocked = scores >= threshold
        print(
            f"Held out in turn, at the threshold {threshold:.6g}:"
            f" {blocked[spam].sum():,} of {spam.sum():,} spam caught,"
            f" {blocked[~spam].sum():,} of {(~spam).sum():,} ham blocked."
        )
    print(printable(f"Wrote model {model_id} to {output}"))
