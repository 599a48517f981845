"""Showing each batch to the campaigns and the limits, at its records' own times."""

import math
import time
from collections.abc import Container, Sequence

import numpy as np

from filterd.policy.decision import Decision
from filterd.policy.fingerprint import Fingerprinter
from filterd.policy.message import Message
from filterd.policy.multipart import Record
from filterd.policy.traffic.campaigns import Campaigns
from filterd.policy.traffic.floods import Floods
from filterd.settings import Settings
from filterd.text.arrays import Array


class Traffic:
    """Thread-safe."""

    def __init__(self, fingerprinter: Fingerprinter, settings: Settings) -> None:
        self.campaigns = Campaigns(fingerprinter, settings)
        self._floods = Floods(fingerprinter.folding, settings)

    def observe(
        self,
        messages: Sequence[Message],
        decisions: Sequence[Decision],
        records: Sequence[Record] | None,
        now: float,
        final: Container[str],
    ) -> None:
        """Amend the decisions, except those with a `final` reason."""
        # Bulk alone is no evidence, and what is blocked needs no more: only the flagged are read.
        rows = [row for row, decision in enumerate(decisions) if decision.review]
        if rows:
            self.campaigns.observe(
                [messages[row] for row in rows],
                [decisions[row] for row in rows],
                _times(records and [records[row] for row in rows], len(rows), now),
            )
        if self._floods:
            self._floods.observe(messages, decisions, _times(records, len(messages), now), final)

    def warm_up(self) -> None:
        self.campaigns.warm_up()
        self._floods.warm_up()


def _times(records: Sequence[Record] | None, count: int, now: float) -> Array:
    """Unix seconds. A message with no record, or whose record has no time, is dated now."""
    # An infinite `now` only asks for held parts to be released.
    present = now if math.isfinite(now) else time.time()
    if records is None:
        return np.full(count, float(present))
    seconds = [each.timestamp / 1000 if each.timestamp >= 0 else present for each in records]
    return np.array(seconds, np.float64)
