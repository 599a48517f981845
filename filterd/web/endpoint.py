"""What every guarded route shares: admission, and an answer whatever goes wrong."""

import logging
import traceback
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from prometheus_client import Counter
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from filterd.web.body import json_response
from filterd.web.refusal import Refusal

log = logging.getLogger(__name__)

# Either may raise Refusal.
Admit = Callable[[Request], None]
Answer = Callable[[Request], Awaitable[Response]]


def json_refusal(refusal: Refusal) -> Response:
    field = {"field": refusal.field} if refusal.field else {}
    return json_response({"error": refusal.reason, **field}, refusal.status)


class Endpoint(NamedTuple):
    method: str
    path: str
    admit: Admit
    answer: Answer
    refuse: Callable[[Refusal], Response] = json_refusal
    # Failures raise an alert, which a browser that asks before it has the token must not.
    counted: bool = True


def route_to(endpoint: Endpoint, failures: Counter) -> Route:
    async def respond(request: Request) -> Response:
        try:
            endpoint.admit(request)
            return await endpoint.answer(request)
        except Refusal as refused:
            refusal = refused
            log.warning("Refused a request to %s. %s", endpoint.path, refusal.reason)
        except Exception as error:
            refusal = Refusal(500, "An internal error. The log has its place.")
            # Without the error's own words, which may quote a message.
            place = "".join(traceback.format_tb(error.__traceback__))
            log.error("%s in a request to %s:\n%s", type(error).__name__, endpoint.path, place)
        if endpoint.counted:
            failures.labels(endpoint.path, refusal.status).inc()
        response = endpoint.refuse(refusal)
        if response.status_code == 401:
            response.headers.append("WWW-Authenticate", 'Bearer realm="filterd"')
            response.headers.append("WWW-Authenticate", 'Basic realm="filterd"')
        return response

    return Route(endpoint.path, respond, methods=[endpoint.method])
