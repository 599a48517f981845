from pathlib import Path
from typing import Annotated

import typer

from filterd.cli import options
from filterd.cli.terminal import note, printable

app = typer.Typer(help="Write files for `train`, from reports or traffic.", no_args_is_help=True)

Output = Annotated[
    Path, typer.Option("--output", "-o", help="A .csv or .jsonl file to write.", metavar="FILE")
]


@app.command()
def reports(
    output: Output,
    config: options.ConfigFile = None,
    brokers: options.Brokers = None,
    feedback_topic: options.FeedbackTopic = None,
    feedback_file: options.FeedbackFile = None,
) -> None:
    """Write the reports in force, as labelled messages."""
    from contextlib import closing

    from filterd.cli.stores import open_store
    from filterd.errors import FilterdError
    from filterd.files.export import check_name, write_rows
    from filterd.policy.feedback.ledger import Ledger

    check_name(output)
    settings = options.settings_for_reports(config, brokers, feedback_topic, feedback_file)
    ledger = Ledger()
    with closing(open_store(settings)) as store:
        if output.resolve() == Path(store.name).resolve():
            raise FilterdError(f"{output} is where the reports are kept. Choose another name.")
        for entry in store.catch_up():
            if entry.problem:
                note(entry.problem)
            ledger.enter(entry)
    rows = [(report.category or str(report.label), report.text) for report in ledger]
    if not rows:
        raise FilterdError(f"There are no reports in {store.name}.")
    write_rows(output, ("label", "text"), rows)
    print(f"Wrote {len(rows):,} reports to {printable(str(output))}")


@app.command()
def traffic(
    output: Output,
    count: Annotated[int, typer.Option(help="How many distinct texts.", min=1)] = 100_000,
    last: Annotated[
        int, typer.Option(help="How many of the latest records to draw from.", min=1)
    ] = 1_000_000,
    config: options.ConfigFile = None,
    brokers: options.Brokers = None,
    input_topic: options.InputTopic = None,
) -> None:
    """Write a random sample of the input topic's texts, for `train --unlabelled`."""
    from filterd.errors import FilterdError
    from filterd.files.export import check_name, write_rows
    from filterd.settings import load_settings
    from filterd.stream.sample import sample_texts

    check_name(output)
    settings = load_settings(config, brokers=brokers, input_topic=input_topic)
    if not (texts := sample_texts(settings, count, last)):
        raise FilterdError(f"There are no readable messages in the topic {settings.input_topic}.")
    write_rows(output, ("text",), [(text,) for text in texts])
    print(f"Wrote {len(texts):,} texts to {printable(str(output))}")
