"""Compiling in a child process, since the compiler never gives its 170 MB back."""

import subprocess
import sys
from threading import get_ident
from typing import Any

from numba.core import event

from filterd.policy.service import Service
from filterd.settings import Settings


class _Uncompiled(Exception):
    pass


class _Refusal(event.Listener):  # type: ignore[misc]
    """Stops this thread from compiling a kernel that another process could leave in the cache."""

    def __init__(self) -> None:
        self._thread = get_ident()

    def on_start(self, compilation: Any) -> None:
        if get_ident() == self._thread and compilation.data["dispatcher"].stats.cache_path:
            raise _Uncompiled

    def on_end(self, compilation: Any) -> None:
        pass


def warm_up(service: Service) -> None:
    try:
        with event.install_listener("numba:compile", _Refusal()):
            service.warm_up()
    except _Uncompiled:
        # What the child leaves undone, by failing or for its default settings, is compiled here.
        subprocess.run([sys.executable, "-P", "-m", __name__], capture_output=True, check=False)
        service.warm_up()


if __name__ == "__main__":
    Service(Settings()).warm_up()
