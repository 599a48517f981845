"""What `run` and `serve` share. They import it late, since it is heavy."""

import logging
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from filterd.cli.stores import open_store
from filterd.policy.service import Service
from filterd.settings import Settings
from filterd.stream.allocator import return_large_blocks
from filterd.stream.logs import log_to_stderr
from filterd.web.app import Health, create_app
from filterd.web.server import serving

log = logging.getLogger(__name__)


def open_service(settings: Settings, takes_reports: bool) -> Service:
    log_to_stderr()
    return_large_blocks()
    # A reload that is asked for during the start must not end the process.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    service = Service(settings, open_store(settings) if takes_reports else None)
    signal.signal(signal.SIGHUP, lambda *_: service.reload())
    if settings.shadow:
        log.warning("Shadow mode: every message passes.")
    return service


@contextmanager
def serving_api(
    service: Service, settings: Settings, health: Health, stop: Callable[[], None]
) -> Iterator[None]:
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop())
    with serving(create_app(service, health, settings), settings.listen) as url:
        log.info("Serving /v1/check, /metrics, /healthz and /readyz at %s", url)
        yield
