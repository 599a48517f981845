from typing import Annotated, Any

import typer

from filterd.cli import options


def _kafka(meaning: str, default: str, metavar: str = "TOPIC") -> Any:
    return options.setting(meaning, default, metavar, options.KAFKA)


def run(
    context: typer.Context,
    config: options.ConfigFile = None,
    model: options.ModelFile = None,
    rules: options.RulesFile = None,
    pass_categories: options.PassCategories = None,
    block_campaigns: options.BlockCampaigns = None,
    shadow: options.Shadow = None,
    candidate: options.CandidateFile = None,
    listen: options.Listen = None,
    brokers: options.Brokers = None,
    input_topic: options.InputTopic = None,
    output_topic: Annotated[str | None, _kafka("Where decisions go.", "decisions")] = None,
    dead_letter_topic: Annotated[
        str | None, _kafka("Where copies of unreadable records go.", "none")
    ] = None,
    passed_topic: Annotated[str | None, _kafka("Where records that pass go.", "none")] = None,
    blocked_topic: Annotated[str | None, _kafka("Where blocked records go.", "none")] = None,
    review_topic: Annotated[str | None, _kafka("Where flagged records go.", "none")] = None,
    feedback_topic: options.FeedbackTopic = None,
    group: Annotated[str | None, _kafka("The consumer group.", "filterd", "NAME")] = None,
    start_from: Annotated[
        str | None,
        _kafka(
            "Where a new group starts: earliest or latest.", "earliest, if not forwarding", "END"
        ),
    ] = None,
    exactly_once: Annotated[
        bool | None,
        typer.Option(
            "--exactly-once/--at-least-once",
            help="Publish in Kafka transactions.",
            rich_help_panel=options.KAFKA,
        ),
    ] = None,
    client: Annotated[
        str | None, _kafka("confluent-kafka or kafka-python.", "confluent-kafka", "NAME")
    ] = None,
    format: Annotated[
        str | None, _kafka("What a record's value is: json or text.", "json", "FORMAT")
    ] = None,
) -> None:
    """Read messages from Kafka and publish a decision for each, until stopped."""
    from filterd.cli.serving import open_service, serving_api
    from filterd.settings import load_settings
    from filterd.stream.daemon import Daemon

    settings = load_settings(**context.params)
    # Replicas share no file, so a report is kept in one only if the operator names it.
    takes_reports = bool(settings.feedback_topic or settings.feedback_file)
    with open_service(settings, takes_reports) as service:
        daemon = Daemon(settings, service)
        with serving_api(service, settings, daemon.health, daemon.stop):
            daemon.run()
