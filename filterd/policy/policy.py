"""The one way to a decision, for files, Kafka and HTTP."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import filterd
from filterd.policy.arbiter import Arbiter
from filterd.policy.decision import Decision
from filterd.policy.feedback.coverage import Coverage
from filterd.policy.fingerprint import Fingerprinter
from filterd.policy.message import Message
from filterd.policy.multipart import HeldParts, Origin, Record, SeenParts
from filterd.policy.recent import Recent
from filterd.policy.rules.rulebook import Rulebook, read_rulebook
from filterd.policy.traffic.traffic import Traffic
from filterd.settings import Settings

if TYPE_CHECKING:
    from filterd.model.model import Model


class Policy:
    """Holds what outlives a reload, which replaces `arbiter` between two batches."""

    def __init__(
        self, model: Model, settings: Settings | None = None, rulebook: Rulebook | None = None
    ) -> None:
        settings = settings or Settings()
        self.arbiter = Arbiter(model, rulebook or Rulebook(), settings)
        fingerprinter = Fingerprinter(model.scorer.reader.folding)
        self.coverage = Coverage(fingerprinter)
        self.traffic = Traffic(fingerprinter, settings)
        self.recent = Recent() if settings.console_text else None
        # Sees live traffic, and what the model and the rules alone make of it.
        self.observer: Callable[[Sequence[Message], list[Decision]], None] | None = None
        self._shadow = settings.shadow
        self._held: HeldParts[Any] = HeldParts(self._decide_live)
        self._seen = SeenParts(self._decide_live)

    @classmethod
    def from_settings(
        cls, settings: Settings, model: Model | None = None, rulebook: Rulebook | None = None
    ) -> Policy:
        """Reads the model and the rules, unless they are given. Raises FilterdError."""
        if rulebook is None and settings.rules:
            rulebook = read_rulebook(Path(settings.rules))
        return cls(model or filterd.load(settings.model), settings, rulebook)

    @property
    def model(self) -> Model:
        return self.arbiter.model

    def decide_now(self, messages: Sequence[Message]) -> list[Decision]:
        """One decision a message, in order, from the messages alone. Keeps no state."""
        return self._enforced(self.arbiter.decide(messages)) if messages else []

    def preview(self, messages: Sequence[Message]) -> list[Decision]:
        """As `decide_now`, and under the reports in force."""
        arbiter = self.arbiter
        decisions = arbiter.decide(messages)
        self.coverage.apply(messages, decisions, arbiter.final)
        return self._enforced(decisions)

    def decide_at_once(self, messages: Sequence[Message], now: float) -> list[Decision]:
        """Decide live traffic at the Unix time `now`, and hold nothing back. Thread-safe."""
        return self._seen.decide(messages, now)

    def decide(
        self, messages: Sequence[Message], origins: Sequence[Origin], now: float
    ) -> tuple[Sequence[Origin], list[Decision]]:
        """Decide a stream's live traffic at the Unix time `now`. For one thread; never blocks.

        Each message comes with the record that was its origin, and each decision returns beside
        it, in no set order. A decision may be held back for a later call, so call with an empty
        batch too. A `now` of infinity releases everything.
        """
        return self._held.decide(messages, origins, now)

    def held(self) -> Sequence[Any]:
        """The origins of the messages that `decide` has taken and not yet answered."""
        return self._held.held()

    def _decide_live(
        self, messages: Sequence[Message], records: Sequence[Record] | None, now: float
    ) -> list[Decision]:
        if not messages:
            return []
        arbiter = self.arbiter
        decisions = arbiter.decide(messages)
        if self.observer:
            self.observer(messages, decisions)
        self.coverage.apply(messages, decisions, arbiter.final)
        self.traffic.observe(messages, decisions, records, now, arbiter.final)
        if self.recent:
            self.recent.observe(messages, decisions)
        return self._enforced(decisions)

    def _enforced(self, decisions: list[Decision]) -> list[Decision]:
        if self._shadow:
            for decision in decisions:
                decision.shadow, decision.action = decision.action, "pass"
        return decisions
