"""The policy in a long-running process: its metrics, its candidate, and reloading."""

import collections
import gc
import logging
import time
from collections.abc import Sequence
from itertools import product
from operator import attrgetter
from threading import Event, Thread
from typing import Any, Self, get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, ProcessCollector

from filterd.errors import FilterdError
from filterd.model.model import Model
from filterd.policy.arbiter import Arbiter
from filterd.policy.decision import Action, Decision
from filterd.policy.feedback.feedback import Feedback
from filterd.policy.feedback.file import FileStore
from filterd.policy.feedback.store import Store
from filterd.policy.message import Message
from filterd.policy.metrics import DecisionMetrics, StateMetrics
from filterd.policy.policy import Policy
from filterd.policy.recent import Sighting
from filterd.policy.reloading import Reloader
from filterd.policy.rules.rulebook import Rulebook
from filterd.policy.traffic.campaigns import Campaign
from filterd.policy.watched import Watched, WatchedModel, WatchedRules
from filterd.settings import Settings

log = logging.getLogger(__name__)

_WARM_UP = [Message("warm up 预热")]
_action = attrgetter("action")


class Service:
    """Watches its files and follows reports while it is open as a context manager.

    Reports are kept in `store`, or else in the settings' file. Raises FilterdError if they, a model
    or the rules cannot be used at the start.
    """

    def __init__(self, settings: Settings, store: Store | None = None) -> None:
        self._settings = settings
        files: dict[str, Watched[Any]] = {
            name: watched(path)
            for name, watched, path in (
                ("model", WatchedModel, settings.model),
                ("rules", WatchedRules, settings.rules),
                ("candidate", WatchedModel, settings.candidate),
            )
            if path
        }
        contents = {name: file.in_force for name, file in files.items()}
        self.policy = Policy.from_settings(settings, contents.get("model"), contents.get("rules"))
        self._candidate = self._candidate_for(contents.get("candidate"), self.policy.arbiter)
        if store is None and settings.feedback_file:
            store = FileStore(settings.feedback_file)
        self.feedback = Feedback(store, self.policy.coverage)

        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self._metrics = DecisionMetrics(self.registry)
        self.registry.register(StateMetrics(self.policy.traffic.campaigns, self.feedback))
        self._in_use = {
            name: Gauge(
                f"filterd_{name}_info", f"The {name} in use.", [name], registry=self.registry
            )
            for name in {"model", *files}
        }
        self._show_in_use()
        if self._candidate:
            self._comparisons = Counter(
                "filterd_candidate_decisions",
                "Messages, by the action of the model in use and that of the candidate.",
                ["action", "candidate_action"],
                registry=self.registry,
            )
            for pair in product(get_args(Action), repeat=2):
                self._comparisons.labels(*pair)
            self.policy.observer = self._compare
        self._reloader = Reloader(files, self._install, self.registry)
        self._finished = Event()
        self._thread = Thread(
            target=self._reloader.run, args=[self._finished], name="reload", daemon=True
        )

    def __enter__(self) -> Self:
        self._thread.start()
        self.feedback.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        self.feedback.__exit__()
        self._thread.join(1)

    def warm_up(self) -> None:
        """Load or compile the kernels, which takes seconds the first time."""
        log.info("Loading the scorer. The first run after an install compiles it.")
        began = time.monotonic()
        self.policy.decide_now(_WARM_UP)
        self.policy.traffic.warm_up()
        if self.feedback.is_on:
            self.policy.coverage.warm_up()
        log.info("Model %s is ready after %.1f s.", self.policy.model.id, time.monotonic() - began)
        # A full collection would walk all that numba has imported, and hold up a batch meanwhile.
        gc.freeze()

    def count(self, decisions: Sequence[Decision]) -> None:
        """Add decisions to the metrics. Thread-safe."""
        self._metrics.count(decisions)

    def campaigns(self) -> list[Campaign]:
        """The current ones, largest first."""
        return self.policy.traffic.campaigns.current()

    def recent(self) -> list[Sighting] | None:
        """The latest suspect messages; None unless the operator lets their text be kept."""
        return self.policy.recent.newest_first() if self.policy.recent else None

    def in_use(self) -> dict[str, str]:
        """The id of the model, and of the rules and the candidate if there are any."""
        arbiter = self.policy.arbiter
        ids = {"model": arbiter.model.id}
        if self._settings.rules:
            ids["rules"] = arbiter.rulebook.id
        if self._candidate:
            ids["candidate"] = self._candidate.model.id
        return ids

    def reload(self) -> None:
        """Ask for the files to be read again. Safe in a signal handler."""
        self._reloader.asked = True

    def _install(self, contents: dict[str, Any]) -> None:
        arbiter = self.policy.arbiter
        model: Model = contents.get("model", arbiter.model)
        rulebook: Rulebook = contents.get("rules", arbiter.rulebook)
        if model is not arbiter.model or rulebook is not arbiter.rulebook:
            if model.kinds_only and not arbiter.model.kinds_only:
                raise FilterdError("The model only names kinds, so it would pass all spam.")
            arbiter = Arbiter(model, rulebook, self._settings)
            # A kernel that new rules need is loaded here, and not while a message waits.
            arbiter.decide(_WARM_UP)
        self._candidate = self._candidate_for(contents.get("candidate"), arbiter)
        self.policy.arbiter = arbiter
        self._show_in_use()

    def _candidate_for(self, model: Model | None, arbiter: Arbiter) -> Arbiter | None:
        try:
            return Arbiter(model, arbiter.rulebook, self._settings) if model else None
        except FilterdError as error:
            raise FilterdError(f"With the candidate model: {error}") from None

    def _show_in_use(self) -> None:
        ids = self.in_use()
        for name, gauge in self._in_use.items():
            gauge.clear()
            gauge.labels(ids[name]).set(1)

    def _compare(self, messages: Sequence[Message], decisions: list[Decision]) -> None:
        if self._candidate:
            theirs = map(_action, self._candidate.decide(messages))
            pairs = collections.Counter(zip(map(_action, decisions), theirs, strict=True))
            for pair, count in pairs.items():
                self._comparisons.labels(*pair).inc(count)
