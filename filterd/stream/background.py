"""A way to stop waiting for a client's call that has no time-out."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread


def in_background(work: Callable[[], None], name: str) -> Future[None]:
    """Unlike an executor's, this thread does not keep the process from ending."""
    outcome: Future[None] = Future()

    def run() -> None:
        try:
            work()
        except BaseException as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(None)

    Thread(target=run, name=name, daemon=True).start()
    return outcome
