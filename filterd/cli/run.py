import logging
import signal
from pathlib import Path
from typing import Annotated, Any

import typer


def _setting(meaning: str, default: str, metavar: str) -> Any:
    # The defaults are only shown here: a flag that is not given leaves the choice to the settings.
    return typer.Option(help=meaning, show_default=default, metavar=metavar)


def run(
    config: Annotated[Path | None, _setting("A TOML settings file.", "none", "FILE")] = None,
    brokers: Annotated[
        str | None, _setting("Kafka brokers, with commas between.", "localhost:9092", "HOST:PORT")
    ] = None,
    input_topic: Annotated[str | None, _setting("Where messages are.", "messages", "TOPIC")] = None,
    output_topic: Annotated[
        str | None, _setting("Where decisions go.", "decisions", "TOPIC")
    ] = None,
    dead_letter_topic: Annotated[
        str | None, _setting("Where copies of unreadable records go.", "none", "TOPIC")
    ] = None,
    group: Annotated[str | None, _setting("The consumer group.", "filterd", "NAME")] = None,
    client: Annotated[
        str | None, _setting("confluent-kafka or kafka-python.", "confluent-kafka", "NAME")
    ] = None,
    format: Annotated[
        str | None, _setting("What a record's value is: json or text.", "json", "FORMAT")
    ] = None,
    model: Annotated[Path | None, _setting("A model file.", "the starter", "FILE")] = None,
    listen: Annotated[
        str | None, _setting("Where to serve metrics and health.", "127.0.0.1:9464", "HOST:PORT")
    ] = None,
) -> None:
    """Read messages from Kafka and publish a decision for each, until stopped."""
    from filterd.policy.policy import Policy
    from filterd.settings import load_settings
    from filterd.stream.daemon import Daemon
    from filterd.stream.logs import log_to_stderr
    from filterd.web.app import create_app
    from filterd.web.server import serving

    settings = load_settings(
        config,
        brokers=brokers,
        input_topic=input_topic,
        output_topic=output_topic,
        dead_letter_topic=dead_letter_topic,
        group=group,
        client=client,
        format=format,
        model=model,
        listen=listen,
    )
    log_to_stderr()
    daemon = Daemon(settings, Policy.from_settings(settings))
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: daemon.stop())
    with serving(create_app(daemon.registry, daemon.health), settings.listen) as url:
        logging.getLogger(__name__).info("Serving /metrics, /healthz and /readyz at %s", url)
        daemon.run()
