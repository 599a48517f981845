"""Regular expressions, in RE2, whose time is linear in the text whatever the pattern."""

from collections.abc import Sequence

import re2

from filterd.policy.rules.index import BadEntry, Listed
from filterd.text.arrays import Array


class Patterns:
    def __init__(self, listed: Listed) -> None:
        options = re2.Options()
        options.log_errors = False
        options.max_mem = 32 << 20
        self._set = re2.Set.SearchSet(options)
        self._rules = []
        for rule, entries in listed.items():
            for entry in entries:
                try:
                    alone = re2.compile(entry, options)
                    self._set.Add(entry)
                except re2.error as error:
                    problem = error.args[0].decode(errors="replace")
                    raise BadEntry(rule, entry, f"is not an RE2 pattern: {problem}") from None
                if alone.search("") and alone.search("\0"):
                    raise BadEntry(rule, entry, "would match every message")
                self._rules.append(rule)
        try:
            self._set.Compile()
        except re2.error:
            raise BadEntry(rule, entry, "and the patterns before it are too large") from None

    def find(self, texts: Sequence[str], rows: list[int], met: Array) -> None:
        """Add to `met` the rules that have a pattern in each of these rows' texts."""
        match = self._set.Match
        for row in rows:
            for pattern in match(texts[row].encode("utf-8", "replace")) or ():
                rule = self._rules[pattern]
                met[row, rule >> 3] |= 1 << (rule & 7)
