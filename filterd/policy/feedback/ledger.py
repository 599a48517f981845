"""Which report is in force for each text, whatever the order in which slots are read."""

import sys
from collections.abc import Hashable, Iterator

import msgspec

from filterd.policy.feedback.report import Report
from filterd.policy.feedback.store import Entry

MOST_BYTES = 128 << 20
# What keeping a report costs beside its text, here and in the indexes.
_OVERHEAD = 1200


class _Claim(msgspec.Struct, gc=False):
    report: Report
    time: int

    def rank(self) -> tuple[int, str, str]:
        # Every replica must settle a tie in the same way.
        return self.time, self.report.label or "withdrawn", self.report.category or ""


class Ledger:
    def __init__(self) -> None:
        self._ids: dict[Hashable, str] = {}
        self._claims: dict[str, dict[Hashable, _Claim]] = {}
        self._winners: dict[str, _Claim] = {}
        self._size = 0

    def __iter__(self) -> Iterator[Report]:
        return (claim.report for claim in self._winners.values() if claim.report.label)

    def in_force(self, id: str) -> Report:
        """A withdrawal if there is none."""
        claim = self._winners.get(id)
        return claim.report if claim else Report(id, None)

    def time_of(self, id: str) -> int:
        claim = self._winners.get(id)
        return claim.time if claim else 0

    def has_room_for(self, report: Report) -> bool:
        # Taking a report back must always be possible.
        undoes = not report.label and report.id in self._winners
        return undoes or self._size + _size_of(report) <= MOST_BYTES

    def enter(self, entry: Entry) -> set[str]:
        """Returns the ids whose report may have changed."""
        touched = self._vacate(entry.slot)
        if report := entry.report:
            claim = self._claims.setdefault(report.id, {})[entry.slot] = _Claim(report, entry.time)
            self._ids[entry.slot] = report.id
            self._size += _size_of(report)
            self._winners[report.id] = max(
                claim, self._winners.get(report.id, claim), key=_Claim.rank
            )
            touched.add(report.id)
        return touched

    def _vacate(self, slot: Hashable) -> set[str]:
        if (id := self._ids.pop(slot, None)) is None:
            return set()
        claims = self._claims[id]
        claim = claims.pop(slot)
        self._size -= _size_of(claim.report)
        if not claims:
            del self._claims[id], self._winners[id]
        elif self._winners[id] is claim:
            self._winners[id] = max(claims.values(), key=_Claim.rank)
        return {id}


def _size_of(report: Report) -> int:
    return _OVERHEAD + sys.getsizeof(report.text) if report.label else _OVERHEAD // 2
