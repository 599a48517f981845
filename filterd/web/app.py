"""Metrics and health over HTTP."""

from collections.abc import Awaitable, Callable
from typing import Protocol

from prometheus_client import CollectorRegistry
from prometheus_client.exposition import choose_encoder
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route


class Health(Protocol):
    """Each answer is None when all is well, and otherwise says what is wrong."""

    def why_dead(self) -> str | None: ...

    def why_unready(self) -> str | None: ...


def create_app(registry: CollectorRegistry, health: Health) -> Starlette:
    async def metrics(request: Request) -> Response:
        encode, content_type = choose_encoder(request.headers.get("accept", ""))
        return Response(encode(registry), media_type=content_type)

    return Starlette(
        routes=[
            Route("/metrics", metrics),
            Route("/healthz", _probe(health.why_dead)),
            Route("/readyz", _probe(health.why_unready)),
        ]
    )


def _probe(find_problem: Callable[[], str | None]) -> Callable[[Request], Awaitable[Response]]:
    async def probe(request: Request) -> Response:
        problem = find_problem()
        return PlainTextResponse(f"{problem or 'ok'}\n", 503 if problem else 200)

    return probe
