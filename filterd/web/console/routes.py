"""The console's routes. They serve its own page, and are no part of the API."""

import asyncio
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from typing import Any

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from filterd.policy.service import Service
from filterd.settings import Settings
from filterd.web.body import json_response, read_body
from filterd.web.check import messages_in
from filterd.web.console.marks import matched_by_rule, weighed_words
from filterd.web.console.status import status
from filterd.web.endpoint import Admit, Answer, Endpoint

_MEDIA_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
}
_HEADERS = {
    # Nothing from outside, no string taken as markup, and no frame in which another site could
    # have the operator click a report.
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    # Texts stay out of the browser's cache, and an upgrade shows at once.
    "Cache-Control": "no-store",
}


def endpoints(service: Service, admit: Admit, settings: Settings) -> list[Endpoint]:
    answers = {
        ("GET", "/console/status"): _computed(lambda _: status(service, settings)),
        ("GET", "/console/recent"): _computed(lambda _: service.recent() or []),
        ("POST", "/console/check"): _computed(partial(_explained, service)),
    }
    for file in (files(__package__) / "static").iterdir():
        if media_type := _MEDIA_TYPES.get(file.name.rpartition(".")[2]):
            path = "/" if file.name == "index.html" else f"/console/{file.name}"
            answers["GET", path] = partial(_static, file.read_bytes(), media_type)
    return [
        Endpoint(method, path, admit, answer, counted=False)
        for (method, path), answer in answers.items()
    ]


async def _static(content: bytes, media_type: str, _: Request) -> Response:
    return Response(content, headers=_HEADERS, media_type=media_type)


def _computed(compute: Callable[[bytes], Any]) -> Answer:
    """In a thread, so that an open page holds up no check."""

    def respond(body: bytes) -> Response:
        response = json_response(msgspec.to_builtins(compute(body)))
        response.headers.update(_HEADERS)
        return response

    async def answer(request: Request) -> Response:
        return await asyncio.to_thread(respond, await read_body(request))

    return answer


def _explained(service: Service, body: bytes) -> dict[str, Any]:
    """What an operator tries is no traffic: it counts toward no rate, campaign or limit."""
    [message] = messages_in(body, batch=False)
    arbiter = service.policy.arbiter
    [decision] = service.policy.preview([message])
    explanation = arbiter.model.explain(message.text)
    return {
        "decision": decision,
        "explanation": explanation,
        "words": weighed_words(arbiter.model.scorer.reader, message.text, explanation),
        "matched": matched_by_rule(arbiter, message, decision.reason),
    }
