"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from filterd.errors import FilterdError

if TYPE_CHECKING:
    from filterd.settings import Settings

_READING = "Reading files"
KAFKA = "Kafka"

ModelFile = Annotated[
    Path | None, typer.Option(help="A model file.", show_default="the starter", metavar="FILE")
]
HamLabels = Annotated[
    list[str] | None,
    typer.Option(
        "--ham",
        help="Another label that means legitimate.",
        metavar="LABEL",
        rich_help_panel=_READING,
    ),
]
TextColumn = Annotated[
    str | None,
    typer.Option(help="The column of texts.", show_default="detected", rich_help_panel=_READING),
]
LabelColumn = Annotated[
    str | None,
    typer.Option(help="The column of labels.", show_default="detected", rich_help_panel=_READING),
]
Encoding = Annotated[
    str | None,
    typer.Option(help="The file's encoding.", show_default="detected", rich_help_panel=_READING),
]


def setting(meaning: str, default: str, metavar: str, panel: str | None = None) -> Any:
    # The defaults are only shown here: a flag that is not given leaves the choice to the settings.
    return typer.Option(help=meaning, show_default=default, metavar=metavar, rich_help_panel=panel)


ConfigFile = Annotated[Path | None, setting("A TOML settings file.", "none", "FILE")]
RulesFile = Annotated[Path | None, setting("A TOML file of rules.", "none", "FILE")]
PassCategories = Annotated[
    str | None, setting("Kinds of spam that pass, with commas between.", "none", "KINDS")
]
CandidateFile = Annotated[
    Path | None, setting("A second model, whose disagreements are counted.", "none", "FILE")
]
Shadow = Annotated[
    bool | None,
    typer.Option("--shadow/--no-shadow", help="Pass everything, and say what would have happened."),
]
Listen = Annotated[
    str | None,
    setting("Where to serve the API, metrics and health.", "127.0.0.1:9464", "HOST:PORT"),
]
BlockCampaigns = Annotated[
    bool | None,
    typer.Option(
        "--block-campaigns/--no-block-campaigns",
        help="Block a flagged text that comes from many senders.",
    ),
]
FeedbackFile = Annotated[
    Path | None, setting("Where reports are kept, without Kafka.", "in your data folder", "FILE")
]
Brokers = Annotated[
    str | None, setting("Brokers, with commas between.", "localhost:9092", "HOST:PORT", KAFKA)
]
InputTopic = Annotated[str | None, setting("Where messages are.", "messages", "TOPIC", KAFKA)]
FeedbackTopic = Annotated[
    str | None, setting("A compacted topic that keeps reports.", "none", "TOPIC", KAFKA)
]


def settings_for_reports(
    config: Path | None, brokers: str | None, topic: str | None, file: Path | None
) -> "Settings":
    from filterd.settings import load_settings

    settings = load_settings(config, brokers=brokers, feedback_topic=topic, feedback_file=file)
    # Or a report that was meant for a cluster would go to a file that nothing reads.
    if brokers and not settings.feedback_topic:
        raise FilterdError("--brokers needs --feedback-topic.")
    return settings
