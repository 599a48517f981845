import time

import typer

from filterd.cli import options


class _Health:
    """With no loop to watch, an answer proves that the server is alive."""

    warm = False
    stopping = False

    def stop(self) -> None:
        self.stopping = True

    def why_dead(self) -> None:
        return None

    def why_unready(self) -> str | None:
        return "stopping" if self.stopping else None if self.warm else "starting"


def serve(
    context: typer.Context,
    config: options.ConfigFile = None,
    model: options.ModelFile = None,
    rules: options.RulesFile = None,
    pass_categories: options.PassCategories = None,
    block_campaigns: options.BlockCampaigns = None,
    shadow: options.Shadow = None,
    candidate: options.CandidateFile = None,
    listen: options.Listen = None,
    feedback_file: options.FeedbackFile = None,
) -> None:
    """Answer checks over HTTP, with no Kafka, until stopped."""
    from filterd.cli.serving import open_service, serving_api
    from filterd.settings import load_settings

    settings, health = load_settings(**context.params), _Health()
    with (
        open_service(settings, takes_reports=True) as service,
        serving_api(service, settings, health, health.stop),
    ):
        service.warm_up()
        health.warm = True
        while not health.stopping:
            time.sleep(0.1)
