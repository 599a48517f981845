"""Where in a text, as it was typed, the causes of its decision stand. Places are code points."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from filterd.model.explanation import Explanation
from filterd.policy.arbiter import Arbiter
from filterd.policy.message import Message
from filterd.policy.rules.rulebook import CONTENT
from filterd.text.reader import Reader, new_page, read_words

# A word or a host's name, or any other one character. Half a word could match a keyword.
_LETTERS = r"[^\W\u0e00-\u1dff\u2e80-\ud7ff]+"
_UNCUT = re.compile(rf"{_LETTERS}(?:[.-]{_LETTERS})*|.", re.DOTALL)


class Word(NamedTuple):
    start: int
    end: int
    log_odds: float


def weighed_words(reader: Reader, text: str, explanation: Explanation) -> list[Word]:
    """Each word and symbol that moved the score. A share is divided among all its places."""
    own: dict[str, float] = {}
    lent: defaultdict[str, float] = defaultdict(float)
    for part in explanation.parts:
        if part.source == "word":
            own[part.text] = part.log_odds
        elif part.source in ("association", "hypernym"):
            voters = part.text.partition(" → ")[0].split(" + ")
            for voter in voters:
                lent[voter] += part.log_odds / len(voters)
    if not own and not lent:
        return []

    page = new_page()
    read, words = read_words(reader, text, page)
    fold = cache(lambda char: read_words(reader, char, page)[0].replace(" ", ""))
    origins = _origins([(at, each) for at, char in enumerate(text) for each in fold(char)], read)
    judged = explanation.window or read
    first = read.find(judged)
    tokens = [(at, word) for at, word in _tokens(read, words) if first <= at < first + len(judged)]
    uses = Counter(word for _, word in tokens)
    weighed = []
    for at, word in tokens:
        # Patterns know a number by its shape.
        log_odds = own.get(word, 0) + lent.get(re.sub("[0-9]", "0", word), 0)
        last = at + len(word) - 1
        if log_odds and last in origins:
            weighed.append(Word(origins[at][0], origins[last][1], log_odds / uses[word]))
    return weighed


def _tokens(read: str, words: list[str]) -> Iterator[tuple[int, str]]:
    """The words and the symbols between them, each after its place."""
    end = 0
    for word in [*words, ""]:
        start = read.index(word, end) if word else len(read)
        yield from ((at, read[at]) for at in range(end, start) if read[at] != " ")
        if word:
            yield start, word
        end = start + len(word)


def _origins(folded: list[tuple[int, str]], read: str) -> dict[int, tuple[int, int]]:
    """From each place in `read` to the span that it was typed in.

    `folded` has the characters before unmasking, each after its place in the typed text.
    Unmasking keeps their order: it drops fillers, swaps look-alikes and joins two halves.
    """
    origins, source = {}, 0
    for at, char in enumerate(read):
        if char == " ":
            continue
        while source < len(folded) and _is_filler(folded[source][1], char):
            source += 1
        if source >= len(folded):
            break
        start, typed = folded[source]
        source += 1
        if typed != char and _is_han(char):
            while source < len(folded) and not _is_han(folded[source][1]):
                source += 1
            source = min(source + 1, len(folded))
        origins[at] = start, folded[source - 1][0] + 1
    return origins


def _is_filler(typed: str, following: str) -> bool:
    if typed == following:
        return False
    return not _is_han(typed) if _is_han(following) else not typed.isalnum()


def _is_han(char: str) -> bool:
    return unicodedata.name(char, "").startswith("CJK")


def matched_by_rule(arbiter: Arbiter, message: Message, reason: str) -> tuple[int, int] | None:
    """The first short span that is enough for the rule that decided, if that rule reads text."""
    rules = {f"rule:{rule.name}": rule for rule in arbiter.rulebook.rules}
    if reason not in rules or rules[reason].conditions.keys().isdisjoint(CONTENT):
        return None

    def suffices(start: int, end: int) -> bool:
        return arbiter.decide([replace(message, text=message.text[start:end])])[0].reason == reason

    cuts = [0, *(piece.end() for piece in _UNCUT.finditer(message.text))]
    last = bisect_left(cuts, True, hi=len(cuts) - 1, key=lambda end: suffices(0, end))
    first = bisect_left(cuts, True, 1, last, key=lambda start: not suffices(start, cuts[last])) - 1
    return cuts[first], cuts[last]
