"""Which messages the reports in force decide, and the limits on the harm that one can do."""

import re
import threading
from collections.abc import Container, Sequence
from functools import lru_cache

import numpy as np

from filterd.policy.contacts import contacts_in
from filterd.policy.decision import Decision
from filterd.policy.everyday import holds_code, is_brief, may_hold_code
from filterd.policy.feedback.index import Index
from filterd.policy.feedback.report import Label, Reach, Report
from filterd.policy.fingerprint import Fingerprinter, Fingerprints
from filterd.policy.message import Message
from filterd.text.arrays import Array

# How many distinct spam reports it takes to cover a text that is only like them.
SEVERAL = 3
# The new words that a copy of ham may have, in bytes: room for a name or two, but not for a pitch.
_MOST_NEW = 36
_WORD = re.compile(r"(?<![a-z\d])[a-z]++(?!\d)|[^\W\da-z_]")


class Coverage:
    """Thread-safe."""

    def __init__(self, fingerprinter: Fingerprinter) -> None:
        self._fingerprinter = fingerprinter
        self._by_id: dict[str, Report] = {}
        self._by_text: dict[str, Report] = {}
        self._spam, self._ham = Index(), Index()
        # Ham again, with sketches that agree only where the contacts do. One template may have been
        # reported with a thousand different links.
        self._ham_by_contacts = Index()
        self._lock = threading.Lock()
        self._reported_contacts = lru_cache(1024)(self._contacts)
        self.counts = {"spam": 0, "ham": 0}

    def update(self, reports: Sequence[Report]) -> None:
        """Put reports and withdrawals into force. Their ids must differ."""
        spam = [r for r in reports if r.label == "spam" and not self._is_commonplace(r.text)]
        ham = [report for report in reports if report.label == "ham"]
        spam_prints, ham_prints = (
            self._fingerprinter.of([report.text for report in part]) for part in (spam, ham)
        )
        marks = _marks([self._contacts(report.text) for report in ham])
        with self._lock:
            for report in reports:
                self._replace(report)
            self._spam.add(spam, spam_prints)
            self._ham.add(ham, ham_prints)
            marked = Fingerprints(ham_prints.sketches ^ marks, ham_prints.identities)
            self._ham_by_contacts.add(ham, marked)

    def apply(
        self, messages: Sequence[Message], decisions: Sequence[Decision], final: Container[str]
    ) -> None:
        """Amend the decisions, except those with a `final` reason."""
        if not self._by_text:
            return
        texts = [message.text.strip() for message in messages]
        labels = self._by_likeness(texts, decisions)
        if not self._by_text.keys().isdisjoint(texts):
            for row, report in enumerate(map(self._by_text.get, texts)):
                if report and report.label and self._covers_itself(report, decisions[row]):
                    labels[row] = report.label
        for row, label in labels.items():
            decision = decisions[row]
            if decision.reason not in final:
                decision.action = "block" if label == "spam" else "pass"
                decision.review, decision.reason = False, "feedback"

    def reach(self, report: Report) -> Reach:
        """What a report that is in force covers."""
        if report.label != "spam":
            return "similar" if report.label else "nothing"
        if self._is_commonplace(report.text):
            return "flagged"
        reports = self._find(self._spam, self._fingerprinter.of([report.text]).sketches).get(0, [])
        return "similar" if self._condemn(reports, report.text, flagged=False) else "exact"

    def warm_up(self) -> None:
        self.update([])
        self._find(self._spam, self._fingerprinter.of([]).sketches)

    def _replace(self, report: Report) -> None:
        old = self._by_id.pop(report.id, None)
        if old and old.label:
            self.counts[old.label] -= 1
            for index in (self._spam, self._ham, self._ham_by_contacts):
                index.discard(old.id)
        if report.label:
            self.counts[report.label] += 1
            self._by_id[report.id] = self._by_text[report.text] = report
        elif old:
            del self._by_text[old.text]

    def _by_likeness(self, texts: list[str], decisions: Sequence[Decision]) -> dict[int, Label]:
        labels: dict[int, Label] = {}
        if len(self._spam) >= SEVERAL:
            sketches = self._fingerprinter.of(texts).sketches
            for row, reports in self._find(self._spam, sketches).items():
                decision = decisions[row]
                if decision.action == "pass" and self._condemn(
                    reports, texts[row], decision.review
                ):
                    labels[row] = "spam"
        if self._ham:
            rows = [
                row
                for row, decision in enumerate(decisions)
                if decision.review or decision.action == "block"
            ]
            if rows := list({*rows, *labels}):
                sketches = self._fingerprinter.of([texts[row] for row in rows]).sketches
                for found in self._find(self._ham, sketches, 1):
                    if self._is_cleared(texts[rows[found]], sketches[found]):
                        labels[rows[found]] = "ham"
        return labels

    def _covers_itself(self, report: Report, decision: Decision) -> bool:
        suspect = decision.review or decision.action == "block"
        return report.label == "ham" or suspect or not self._is_commonplace(report.text)

    def _is_commonplace(self, text: str) -> bool:
        return is_brief(text) and not self._reported_contacts(text)

    def _condemn(self, reports: list[Report], text: str, flagged: bool) -> bool:
        """Whether these spam reports, which are like the text, are enough to block it."""
        if len(reports) < SEVERAL:
            return False
        # Victims of code bombing report real codes, and phishing copies them.
        if holds_code(text):
            return flagged and bool(self._contacts(text))
        if may_hold_code(text) and not self._contacts(text):
            return False
        if flagged:
            return True
        # A notice with a scam link added is reported rightly, and the real one has no link.
        if is_brief(text) or all(self._reported_contacts(report.text) for report in reports):
            return bool(self._contacts(text))
        return True

    def _is_cleared(self, text: str, sketch: Array) -> bool:
        contacts = self._contacts(text)
        return any(
            self._reported_contacts(report.text) == contacts
            and len("".join(self._words(text) - self._words(report.text)).encode()) <= _MOST_NEW
            for report in self._find(self._ham_by_contacts, sketch ^ _marks([contacts])).get(0, ())
        )

    def _find(self, index: Index, sketches: Array, most: int = SEVERAL) -> dict[int, list[Report]]:
        with self._lock:
            return index.find(sketches, most)

    def _contacts(self, text: str) -> frozenset[str]:
        return contacts_in(text, self._fingerprinter.folded)

    def _words(self, text: str) -> set[str]:
        return set(_WORD.findall(self._fingerprinter.folded(text)))


def _marks(contacts: Sequence[frozenset[str]]) -> Array:
    return np.array([hash(each) & 0xFFFF for each in contacts], np.uint16).reshape(-1, 1)
