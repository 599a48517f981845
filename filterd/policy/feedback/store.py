"""What the policy needs of a place that keeps reports."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple, Protocol

from filterd.policy.feedback.report import Report


class Entry(NamedTuple):
    """What a slot now holds. A later entry for the slot replaces it, as compaction would."""

    slot: Hashable
    report: Report | None
    # Where slots disagree about one text, the latest wins. In milliseconds.
    time: int = 0
    # Where the record is and why it is no report, if that is so.
    problem: str | None = None


class Store(Protocol):
    """One thread reads while others append. Reading raises FilterdError."""

    name: str

    def catch_up(self) -> Iterable[Entry]:
        """All that is stored so far. Called once, first."""

    def news(self) -> Iterable[Entry]:
        """What has been stored since. Waits a moment if there is nothing."""

    def append(self, report: Report, after: int) -> None:
        """Return once the report is safe, dated later than `after`. Raises Unstored."""

    def close(self) -> None: ...
