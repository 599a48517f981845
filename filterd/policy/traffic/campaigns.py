"""Naming, and perhaps blocking, a flagged text that comes from many senders at once."""

import math
import threading
import time
from collections.abc import Callable, Sequence

import msgspec
import numpy as np

from filterd.policy.contacts import contacts_in
from filterd.policy.decision import Decision
from filterd.policy.everyday import holds_code
from filterd.policy.fingerprint import Fingerprinter
from filterd.policy.message import Message
from filterd.policy.traffic.groups import CROWD_BITS, new_groups, sort_into
from filterd.settings import Settings
from filterd.text.arrays import Array
from filterd.text.compiled import bound_to_types

_MOST_SHOWN = 100
_SAMPLE_CHARACTERS = 500


class Campaign(msgspec.Struct, gc=False):
    id: str
    messages: int = 0
    senders: int = 0  # an estimate, which levels off at about 7,000
    blocked: int = 0  # since it became a campaign
    category: str | None = None
    first_seen: float = 0.0
    last_seen: float = 0.0
    text: str | None = None


class _Named(msgspec.Struct, gc=False):
    number: int
    id: str
    category: str | None
    text: str | None
    blocked: int = 0
    # By this process's clock, since the records' own says nothing of what is current.
    named_at: float = 0.0


class Campaigns:
    """Thread-safe."""

    def __init__(self, fingerprinter: Fingerprinter, settings: Settings) -> None:
        self._fingerprinter = fingerprinter
        self._window = float(settings.campaign_window)
        self._blocks = settings.block_campaigns
        self._keeps_text = settings.console_text
        self._groups = new_groups(settings.campaign_senders)
        self._sort_into: Callable[..., None] | None = None
        self._named: dict[int, _Named] = {}
        self._lock = threading.Lock()
        # How many messages have named a campaign, by what was to be done with them.
        self.actions = {"pass": 0, "block": 0}

    def observe(
        self, messages: Sequence[Message], decisions: Sequence[Decision], times: Array
    ) -> None:
        """Count messages that the model flags, and amend their decisions."""
        sketches = self._fingerprinter.of([message.text for message in messages]).sketches
        # The hash of "" is 0, which stands for no sender.
        senders = np.array([hash(message.sender or "") for message in messages], np.int64)
        found = np.empty((2, len(messages)), np.int64)
        arguments = self._groups, sketches, senders, times, self._window, found
        with self._lock:
            self._sort_into = self._sort_into or bound_to_types(sort_into, arguments)
            self._sort_into(*arguments)
            now = time.monotonic()
            for message, decision, group, number in zip(
                messages, decisions, *found.tolist(), strict=True
            ):
                if group >= 0:
                    self._name(group, number, message, decision).named_at = now

    def warm_up(self) -> None:
        self.observe([], [], np.empty(0))

    def count(self) -> int:
        """How many campaigns are current."""
        with self._lock:
            return len(self._current())

    def current(self) -> list[Campaign]:
        """The largest of those that were named within the last window."""
        with self._lock:
            sizes = self._groups.tallies["messages"]
            largest = sorted(self._current(), key=sizes.item, reverse=True)[:_MOST_SHOWN]
            return [self._described(group) for group in largest]

    def _name(self, group: int, number: int, message: Message, decision: Decision) -> _Named:
        named = self._named.get(group)
        if named is None or named.number != number:
            text = message.text[:_SAMPLE_CHARACTERS] if self._keeps_text else None
            named = self._named[group] = _Named(number, f"{number:08x}", decision.category, text)
        decision.campaign = named.id
        if self._blocks and not self._is_bare_code(message.text):
            decision.action, decision.review, decision.reason = "block", False, "campaign"
            named.blocked += 1
        self.actions[decision.action] += 1
        return named

    def _is_bare_code(self, text: str) -> bool:
        """Such a text leads nowhere, so letting it pass costs little even if it is spam."""
        return holds_code(text) and not contacts_in(text, self._fingerprinter.folded)

    def _current(self) -> list[int]:
        since, ids = time.monotonic() - self._window, self._groups.tallies["id"]
        self._named = {
            group: named
            for group, named in self._named.items()
            if named.named_at > since and named.number == ids.item(group)
        }
        return list(self._named)

    def _described(self, group: int) -> Campaign:
        named, tally = self._named[group], self._groups.tallies[group]
        messages = int(tally["messages"])
        # Linear counting: from the share of the bits that no sender has set.
        unset = CROWD_BITS - int(np.bitwise_count(self._groups.crowds[group]).sum())
        senders = round(CROWD_BITS * math.log(CROWD_BITS / max(unset, 1)))
        return Campaign(
            named.id,
            messages,
            min(senders, messages),
            named.blocked,
            named.category,
            float(tally["first_seen"]),
            float(tally["last_seen"]),
            named.text,
        )
