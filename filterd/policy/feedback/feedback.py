"""Taking reports, and keeping this process in step with their store."""

import logging
import threading
from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from typing import Self

from filterd.errors import FilterdError
from filterd.policy.feedback.coverage import SEVERAL, Coverage
from filterd.policy.feedback.ledger import Ledger
from filterd.policy.feedback.report import Label, Receipt, Report, Unstored, report_from
from filterd.policy.feedback.store import Entry, Store

log = logging.getLogger(__name__)

# So many at a time, so that decisions go on between them.
_CHUNK = 1000
_ECHO_SECONDS = 5.0
_RETRY_SECONDS = 1.0
_CLOSING_SECONDS = 3.0
_FULL = "There is no room for more reports. Train on them, and withdraw those that are learnt."
_NOTES = {
    (None, "nothing"): "This text has no report of its own now. Reports on its near-duplicates "
    "may still decide it.",
    ("ham", "similar"): "This text now passes, as do near-duplicates with the same links and "
    "contact numbers.",
    ("spam", "flagged"): "This text is so short that many people may send it, so it is blocked "
    "only where the model flags it too.",
    ("spam", "exact"): f"This exact text is now blocked. It takes {SEVERAL} distinct reports to "
    "cover near-duplicates, and login codes are spared.",
    ("spam", "similar"): "This text is now blocked, as are its near-duplicates.",
}


class Feedback:
    """Starts by reading all that is stored, which may raise FilterdError.

    It follows the store while it is open as a context manager. Any thread may report.
    """

    def __init__(self, store: Store | None, coverage: Coverage) -> None:
        self._store = store
        self._coverage = coverage
        self._ledger = Ledger()
        self._changed = threading.Condition()
        self._finished = threading.Event()
        self._follower = threading.Thread(
            target=self._follow, args=[store], name="feedback", daemon=True
        )
        self.is_on = store is not None
        self.refused = 0
        self.failing = False
        if store:
            log.info("Reading the reports in %s.", store.name)
            self._take(store.catch_up())

    def __enter__(self) -> Self:
        if self._store:
            self._follower.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        if self._store:
            self._follower.join(_CLOSING_SECONDS)

    def counts(self) -> dict[str, int]:
        return dict(self._coverage.counts)

    def report(self, text: str, label: Label, category: str | None = None) -> Receipt:
        return self.submit({"text": text, "label": label, "category": category})

    def withdraw(self, text: str) -> Receipt:
        return self.submit({"text": text, "label": "withdrawn"})

    def submit(self, document: object) -> Receipt:
        """Store a report or a withdrawal, given as parsed JSON, and wait until it is in force.

        Raises BadReport or Unstored.
        """
        report = report_from(document)
        if not self._store:
            raise Unstored("Feedback is off. Set feedback_topic, so that every replica hears it.")
        if not self._ledger.has_room_for(report):
            raise Unstored(_FULL)
        self._store.append(report, self._ledger.time_of(report.id))
        self._await(report)
        reach = self._coverage.reach(report)
        return Receipt(report.id, report.label, reach, _NOTES[report.label, reach])

    def _follow(self, store: Store) -> None:
        with closing(store):
            while not self._finished.is_set():
                try:
                    self._take(store.news())
                    self.failing = False
                except Exception as error:
                    cause = error if isinstance(error, FilterdError) else type(error).__name__
                    log.error("Cannot read new reports, so the old ones stay in force. %s", cause)
                    self.failing = True
                    self._finished.wait(_RETRY_SECONDS)

    def _await(self, report: Report) -> None:
        # It is read back like any other, so every replica takes reports in the same order.
        with self._changed:
            self._changed.wait_for(
                lambda: self._ledger.in_force(report.id) == report, _ECHO_SECONDS
            )

    def _take(self, entries: Iterable[Entry]) -> None:
        unread = iter(entries)
        while chunk := list(islice(unread, _CHUNK)):
            with self._changed:
                touched = dict.fromkeys(id for entry in chunk for id in self._enter(entry))
                self._coverage.update([*map(self._ledger.in_force, touched)])
                self._changed.notify_all()

    def _enter(self, entry: Entry) -> set[str]:
        if entry.report and not self._ledger.has_room_for(entry.report):
            entry = Entry(entry.slot, None, problem=_FULL)
        if entry.problem:
            self.refused += 1
            log.warning("A stored report is not in force. %s", entry.problem)
        return self._ledger.enter(entry)
