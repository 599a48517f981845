"""The floor for `benchmarks.web`: filterd's server and framework, with nothing to decide."""

import signal
import sys

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from filterd.web.server import serving


async def empty(request: Request) -> Response:
    await request.body()
    return Response(b"{}", media_type="application/json")


if __name__ == "__main__":
    app = Starlette(routes=[Route("/v1/check", empty, methods=["POST"]), Route("/readyz", empty)])
    with serving(app, sys.argv[1]):
        signal.pause()
