"""The routes. All but metrics and health are endpoints, which name who is admitted."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from prometheus_client import Counter
from prometheus_client.exposition import choose_encoder
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from filterd.policy.service import Service
from filterd.settings import Settings
from filterd.web.access import Gate
from filterd.web.check import check
from filterd.web.console import routes as console
from filterd.web.endpoint import Answer, Endpoint, route_to
from filterd.web.feedback import feedback
from filterd.web.hooks import openim, synapse, tencent
from filterd.web.judge import Judge
from filterd.web.openapi import describe


class Health(Protocol):
    """Each answer is None when all is well, and otherwise says what is wrong."""

    def why_dead(self) -> str | None: ...

    def why_unready(self) -> str | None: ...


def create_app(service: Service, health: Health, settings: Settings) -> Starlette:
    """Raises FilterdError on a bad address or token."""
    admit, judge = Gate(settings).admit, Judge(service)
    endpoints = [
        Endpoint("POST", "/v1/check", admit, partial(check, judge)),
        Endpoint("POST", "/v1/feedback", admit, partial(feedback, service)),
        *synapse.endpoints(judge, admit),
        *openim.endpoints(judge, admit),
        *tencent.endpoints(judge, admit, settings),
        Endpoint("GET", "/openapi.json", admit, describe),
        *console.endpoints(service, admit, settings),
    ]
    failures = Counter(
        "filterd_http_failures",
        "Requests that were refused or failed. A hook passes such a message.",
        ["path", "status"],
        registry=service.registry,
    )

    async def metrics(request: Request) -> Response:
        encode, content_type = choose_encoder(request.headers.get("accept", ""))
        return Response(encode(service.registry), media_type=content_type)

    return Starlette(
        routes=[
            *(route_to(endpoint, failures) for endpoint in endpoints),
            Route("/metrics", metrics),
            Route("/healthz", _probe(health.why_dead)),
            Route("/readyz", _probe(health.why_unready)),
        ]
    )


def _probe(find_problem: Callable[[], str | None]) -> Answer:
    async def probe(request: Request) -> Response:
        problem = find_problem()
        return PlainTextResponse(f"{problem or 'ok'}\n", 503 if problem else 200)

    return probe
