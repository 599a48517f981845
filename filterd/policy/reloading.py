"""Putting changed models and rules into service, and refusing bad ones."""

import logging
import time
from collections.abc import Callable, Mapping
from threading import Event
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge

from filterd.errors import FilterdError
from filterd.policy.watched import Watched

log = logging.getLogger(__name__)

_LOOK_SECONDS = 0.1


class Reloader:
    """`install` puts each named file's content into service, or raises and changes nothing."""

    def __init__(
        self,
        files: Mapping[str, Watched[Any]],
        install: Callable[[dict[str, Any]], None],
        registry: CollectorRegistry,
    ) -> None:
        self._files = files
        self._install = install
        # Read well, but not in force. A model and rules that need each other can come one by one.
        self._offered: dict[str, Any] = {}
        # A plain flag, since a signal handler may take no lock.
        self.asked = False
        self._reloads = Counter(
            "filterd_reloads", "Changed files, by result.", ["file", "result"], registry=registry
        )
        self._failed = Gauge(
            "filterd_reload_failed",
            "Whether the file on disk was refused, so that an older one is serving.",
            ["file"],
            registry=registry,
        )
        for name in files:
            self._failed.labels(name)
            self._reloads.labels(name, "loaded")
            self._reloads.labels(name, "refused")

    def run(self, finished: Event) -> None:
        while not finished.wait(_LOOK_SECONDS):
            asked = self.asked
            if asked:
                self.asked = False
            now = time.monotonic()
            if due := [name for name, file in self._files.items() if file.is_due(now) or asked]:
                for name in due:
                    self._read(name)
                self._install_offered(due)

    def _read(self, name: str) -> None:
        self._offered.pop(name, None)
        try:
            content = self._files[name].read()
        except Exception as error:
            self._refuse(name, error)
        else:
            # Otherwise it was written to meanwhile, and will be due again.
            if not self._files[name].has_changed():
                self._offered[name] = content

    def _install_offered(self, fresh: list[str]) -> None:
        if len(self._offered) > 1 and self._try(list(self._offered)) is None:
            return
        for name in list(self._offered):
            if (error := self._try([name])) and name in fresh:
                self._refuse(name, error)

    def _try(self, names: list[str]) -> Exception | None:
        in_force = {name: file.in_force for name, file in self._files.items()}
        try:
            self._install(in_force | {name: self._offered[name] for name in names})
        except Exception as error:
            # Without its traceback, which would keep the refused model in memory.
            return error.with_traceback(None)
        for name in names:
            file = self._files[name]
            file.in_force = self._offered.pop(name)
            self._failed.labels(name).set(0)
            self._reloads.labels(name, "loaded").inc()
            log.info("Loaded %s %s from %s.", name, file.in_force.id, file.path)
        return None

    def _refuse(self, name: str, error: Exception) -> None:
        self._failed.labels(name).set(1)
        self._reloads.labels(name, "refused").inc()
        cause = error if isinstance(error, FilterdError) else repr(error)
        log.error("Refused the new %s, and kept %s. %s", name, self._files[name].in_force.id, cause)
