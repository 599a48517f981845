"""The score from which each kind of spam is blocked, on each channel."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from filterd.errors import FilterdError
from filterd.policy.message import Message
from filterd.policy.rules.rulebook import Rulebook, Threshold
from filterd.text.arrays import Array


class Thresholds:
    """A table with a row for each channel and a column for each kind. Raises FilterdError.

    The last row is for other channels, and the last column for no kind, so that -1 picks them.
    """

    def __init__(
        self, block_from: float, kinds: Sequence[str], passing: Iterable[str], rulebook: Rulebook
    ) -> None:
        self._kinds = kinds
        self._rows: dict[str | None, int] = {name: n for n, name in enumerate(rulebook.channels)}
        shape = (len(self._rows) + 1, len(kinds) + 1)
        self._scores = np.full(shape, block_from)
        self._reasons = np.full(shape, "model", dtype=object)
        # From the general to the particular, each written over the last.
        for name, channel in rulebook.channels.items():
            if channel.block_from is not None:
                self._scores[self._rows[name]] = channel.block_from
                self._reasons[self._rows[name]] = f"rule:channels.{name}"
        self._set(slice(None), dict.fromkeys(passing, "pass"), "pass_categories")
        self._set(slice(None), rulebook.thresholds, "thresholds")
        for name, channel in rulebook.channels.items():
            self._set(self._rows[name], channel.thresholds, f"channels.{name}.thresholds")
        self.lowest = float(self._scores.min())
        self.uniform = bool((self._reasons == "model").all())

    def _set(self, rows: int | slice, thresholds: Mapping[str, Threshold], table: str) -> None:
        for kind, threshold in thresholds.items():
            if kind not in self._kinds:
                known = f"Its kinds are {', '.join(self._kinds)}" if self._kinds else "It has none"
                raise FilterdError(f"{table} names {kind!r}, a kind that the model lacks. {known}.")
            column = self._kinds.index(kind)
            self._scores[rows, column] = math.inf if threshold == "pass" else threshold
            self._reasons[rows, column] = f"rule:{table}.{kind}"

    def of(self, messages: Sequence[Message], kinds: Array) -> tuple[Array, Array]:
        """Each message's threshold, infinite if its kind passes, and the reason that names it."""
        rows = self._rows
        row = np.array([rows.get(message.channel, -1) for message in messages]) if rows else -1
        return self._scores[row, kinds], self._reasons[row, kinds]
