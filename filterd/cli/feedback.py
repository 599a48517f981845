import sys
from enum import StrEnum
from typing import Annotated

import typer

from filterd.cli import options
from filterd.cli.terminal import printable


class Verdict(StrEnum):
    spam = "spam"
    ham = "ham"
    withdraw = "withdraw"


def feedback(
    verdict: Annotated[Verdict, typer.Argument(help="What the message is, or to take that back.")],
    text: Annotated[str, typer.Argument(help="The whole message; - is stdin.")],
    category: Annotated[
        str | None, typer.Option(help="The kind of spam, for training.", metavar="KIND")
    ] = None,
    config: options.ConfigFile = None,
    brokers: options.Brokers = None,
    feedback_topic: options.FeedbackTopic = None,
    feedback_file: options.FeedbackFile = None,
) -> None:
    """Report a message as spam or ham, for running filters to obey within seconds."""
    import filterd
    from filterd.cli.stores import open_store
    from filterd.errors import FilterdError
    from filterd.policy.feedback.coverage import Coverage
    from filterd.policy.feedback.feedback import Feedback
    from filterd.policy.fingerprint import Fingerprinter

    settings = options.settings_for_reports(config, brokers, feedback_topic, feedback_file)
    if text == "-":
        try:
            text = sys.stdin.buffer.read().decode("utf-8-sig")
        except UnicodeDecodeError:
            raise FilterdError("The text on standard input is not UTF-8.") from None
    folding = filterd.load(settings.model).scorer.reader.folding
    store = open_store(settings)
    with Feedback(store, Coverage(Fingerprinter(folding))) as reports:
        if verdict is Verdict.withdraw:
            receipt = reports.withdraw(text)
        else:
            receipt = reports.submit({"text": text, "label": verdict.value, "category": category})
    print(f"Stored in {printable(store.name)}. {receipt.note}")
    if not (settings.feedback_topic or settings.feedback_file):
        print("`filterd serve` reads that file. `filterd run` does not: it needs --feedback-topic.")
