"""Serving an app from a thread, beside other work."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import uvicorn
from starlette.types import ASGIApp

from filterd.errors import FilterdError
from filterd.web.address import split_address
from filterd.web.connection import Connection

# Longer than clients keep an idle connection: a POST that meets a closing one is not retried.
_IDLE_SECONDS = 620


@contextmanager
def serving(app: ASGIApp, listen: str) -> Iterator[str]:
    """Serve at HOST:PORT until the block ends, and yield the URL. Port 0 picks a free one."""
    # Bound here, so that a port in use is an error in the caller's thread.
    with _bind(listen) as listener:
        config = uvicorn.Config(
            app,
            http=Connection,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_keep_alive=_IDLE_SECONDS,
            timeout_graceful_shutdown=1,
        )
        server = uvicorn.Server(config)
        thread = Thread(target=server.run, args=[[listener]], name="http", daemon=True)
        url = f"http://{listen.rpartition(':')[0]}:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def _bind(listen: str) -> socket.socket:
    host, port = split_address(listen)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise FilterdError(
            f"Cannot listen on {listen}: {cause}. Choose another address with --listen."
        ) from None
