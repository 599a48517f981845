"""Serving an app from a thread, beside other work."""

import os
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import uvicorn
from starlette.types import ASGIApp

from filterd.errors import FilterdError


@contextmanager
def serving(app: ASGIApp, listen: str) -> Iterator[str]:
    """Serve at HOST:PORT until the block ends, and yield the URL. Port 0 picks a free one."""
    # Bound here, so that a port in use is an error in the caller's thread.
    with _bind(listen) as listener:
        config = uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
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
    parts = re.fullmatch(r"(?:\[(.+)\]|([^:]+)):([0-9]{1,5})", listen)
    if not parts or int(parts[3]) > 65535:
        raise FilterdError(f"Cannot listen on {listen}: give HOST:PORT, as in 127.0.0.1:9464.")
    family = socket.AF_INET6 if parts[1] else socket.AF_INET
    try:
        return socket.create_server((parts[1] or parts[2], int(parts[3])), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise FilterdError(
            f"Cannot listen on {listen}: {cause}. Choose another address with --listen."
        ) from None
