"""Which rule decides each message of a batch."""

import threading
from collections.abc import Callable, Sequence
from operator import attrgetter

import numpy as np

from filterd.errors import FilterdError
from filterd.policy.message import Message
from filterd.policy.rules import addresses, domains, keywords
from filterd.policy.rules.index import BadEntry, Listed, row_of
from filterd.policy.rules.patterns import Patterns
from filterd.policy.rules.rulebook import CONTENT, ENVELOPE, Rulebook
from filterd.text.arrays import Array
from filterd.text.fold import Batch, batch_of
from filterd.text.perfect import code_points
from filterd.text.reader import Reader, new_page


class _Lot:
    """A batch, in the forms that conditions ask for."""

    def __init__(self, messages: Sequence[Message], texts: Sequence[str], alive: Array) -> None:
        self.messages = messages
        self.texts = texts
        self.alive = alive  # for each message, the rules whose conditions have held so far
        self._batch: Batch | None = None

    @property
    def batch(self) -> Batch:
        self._batch = self._batch or batch_of(self.texts)
        return self._batch


class _Scratch(threading.local):
    def __init__(self, reader: Reader) -> None:
        self.page = new_page()
        self.sheet = keywords.new_sheet()


# Adds to each message's row the rules whose condition of one kind it meets.
_Find = Callable[[_Lot, Array], None]


class Matcher:
    """The rules, compiled with one model's folding. Thread-safe. Raises FilterdError."""

    def __init__(self, rulebook: Rulebook, reader: Reader) -> None:
        self._rulebook = rulebook
        self._reader = reader
        self._count = count = len(rulebook.rules)
        self._scratch = _Scratch(reader)
        self._all = row_of(range(count), count)
        self._textless = row_of(
            [n for n, rule in enumerate(rulebook.rules) if rule.conditions.keys() <= {*ENVELOPE}],
            count,
        )
        self._conditions: list[tuple[_Find, Array]] = []
        # Patterns cost most. They come last, to run only where they can still matter.
        for name in ENVELOPE + CONTENT:
            rules = enumerate(rulebook.rules)
            if listed := {n: rule.conditions[name] for n, rule in rules if name in rule.conditions}:
                try:
                    find = self._compile(name, listed)
                except BadEntry as error:
                    rule = rulebook.rules[error.rule].name
                    raise FilterdError(f"In the {name} of the rule {rule!r}, {error}.") from None
                self._conditions.append((find, ~row_of([*listed], count)))

    def first_rules(
        self, messages: Sequence[Message], texts: Sequence[str], unread: list[int]
    ) -> list[tuple[int, int]]:
        """The row of each message that a rule matches, and the first such rule.

        The rows `unread` have no text to go by, so only their envelopes are matched.
        """
        lot = _Lot(messages, texts, np.repeat(self._all[None], len(messages), axis=0))
        if unread:
            lot.alive[unread] = self._textless
        for find, exempt in self._conditions:
            met = np.zeros(lot.alive.shape, np.uint8)
            find(lot, met)
            lot.alive &= met | exempt
        rows = np.flatnonzero(lot.alive.any(axis=1))
        if not rows.size:
            return []
        firsts = np.unpackbits(lot.alive[rows], axis=1, bitorder="little").argmax(axis=1)
        return list(zip(rows.tolist(), firsts.tolist(), strict=True))

    def _compile(self, name: str, listed: Listed) -> _Find:
        match name:
            case "senders" | "recipients":
                return self._addresses(listed, attrgetter(name.removesuffix("s")))
            case "channels":
                return self._channels(listed)
            case "keywords":
                return self._keywords(listed)
            case "domains":
                return self._domains(listed)
        return self._patterns(listed)

    def _addresses(self, listed: Listed, address_of: Callable[[Message], str | None]) -> _Find:
        folding = self._reader.folding
        known = addresses.build_addresses(listed, self._count, folding, self._rulebook.country_code)

        def find(lot: _Lot, met: Array) -> None:
            given = [address or "" for address in map(address_of, lot.messages)]
            spelt = np.empty(addresses.LONGEST, np.uint32)
            keys = np.zeros((len(given), 2), np.uint64)
            addresses.find_addresses(known, folding, *code_points(given), spelt, keys, met)

        return find

    def _channels(self, listed: Listed) -> _Find:
        names = {name for entries in listed.values() for name in entries}
        rows: dict[str | None, int] = {name: row for row, name in enumerate(names)}
        sets = np.zeros((len(names) + 1, self._all.size), np.uint8)
        for rule, entries in listed.items():
            sets[[rows[name] for name in entries]] |= row_of([rule], self._count)

        def find(lot: _Lot, met: Array) -> None:
            met |= sets[[rows.get(message.channel, -1) for message in lot.messages]]

        return find

    def _keywords(self, listed: Listed) -> _Find:
        reader, scratch = self._reader, self._scratch
        known = keywords.build_keywords(listed, self._count, reader, scratch.page)

        def find(lot: _Lot, met: Array) -> None:
            keywords.find_keywords(known, reader, *lot.batch, scratch.page, scratch.sheet, met)

        return find

    def _domains(self, listed: Listed) -> _Find:
        blocking = row_of([n for n in listed if not self._rulebook.rules[n].allows], self._count)
        known, spelt = domains.build_domains(listed, self._count, blocking)
        find_spelt = self._patterns(spelt) if spelt else None
        folding, scratch = self._reader.folding, self._scratch

        def find(lot: _Lot, met: Array) -> None:
            spare = np.empty((2, blocking.size), np.uint8)
            domains.find_domains(known, folding, *lot.batch, scratch.sheet.plain, spare, met)
            if find_spelt:
                find_spelt(lot, met)

        return find

    def _patterns(self, listed: Listed) -> _Find:
        patterns, users = Patterns(listed), row_of([*listed], self._count)

        def find(lot: _Lot, met: Array) -> None:
            patterns.find(lot.texts, np.flatnonzero((lot.alive & users).any(axis=1)).tolist(), met)

        return find
