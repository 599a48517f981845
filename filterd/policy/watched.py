"""The files that a service reads again when they change."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Generic, TypeVar

import filterd
from filterd.model.model import Model
from filterd.policy.rules.rulebook import Rulebook, read_rulebook
from filterd.policy.rules.sources import Sources
from filterd.policy.stamps import Stamps, stamps_of

# A file that is being written is left alone until it has been still for this long.
SETTLE_SECONDS = 0.5

Content = TypeVar("Content")


class Watched(ABC, Generic[Content]):
    """Reading raises FilterdError, here and in the constructor."""

    def __init__(self, path: str) -> None:
        self.path = Path(path)
        self._read_at: Stamps = {}
        self.in_force = self.read()
        self._seen, self._seen_since = self._read_at, 0.0

    @abstractmethod
    def read(self) -> Content:
        """Also notes in `_read_at` how each file stood just before, even on failure."""

    def has_changed(self) -> bool:
        return stamps_of(self._read_at) != self._read_at

    def is_due(self, now: float) -> bool:
        stamps = stamps_of(self._read_at)
        if stamps != self._seen:
            self._seen, self._seen_since = stamps, now
        return stamps != self._read_at and now - self._seen_since >= SETTLE_SECONDS


class WatchedModel(Watched[Model]):
    def read(self) -> Model:
        self._read_at = stamps_of([self.path])
        return filterd.load(self.path)


class WatchedRules(Watched[Rulebook]):
    """The rules file, and every list that it names."""

    def read(self) -> Rulebook:
        sources = Sources(self.in_force.texts if self._read_at else {})
        try:
            return read_rulebook(self.path, sources)
        finally:
            self._read_at = sources.stamps
