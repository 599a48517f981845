"""Why a text got its score, read off what the scorer left on its desk."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec
import numpy as np

from filterd.model.expansion import ITSELF, PATTERN_KINDS, pattern_text
from filterd.model.head import surface_length, unpacked
from filterd.model.scorer import Desk, Reading, Scorer
from filterd.text.chars import IN_WORD, SPACE
from filterd.text.reader import text_of

Source = Literal["word", "association", "hypernym", "form", "length", "prior"]
_Share = tuple[str, Source, float]


class Part(msgspec.Struct, frozen=True):
    text: str
    source: Source
    log_odds: float


class Explanation(msgspec.Struct, frozen=True):
    parts: list[Part]  # strongest first; they add up to the score's log-odds
    kinds: dict[str, float]  # each kind's probability, were the text spam
    window: str | None = None  # the part of a long text that decided, as folded


def explanation_on(
    desk: Desk, reading: Reading, scorer: Scorer, words: Sequence[str], kinds: Sequence[str]
) -> Explanation:
    chars = (desk.pieces.window if reading.allowance else desk.page.chars)[: reading.size]
    text = text_of(chars)
    kind_odds = scorer.kinds.slopes * desk.kind_margins + scorer.kinds.offsets
    chances = zip(kinds, np.exp(-np.logaddexp(0, -kind_odds)).tolist(), strict=True)
    likeliest_first = dict(sorted(chances, key=lambda chance: -chance[1]))
    head = scorer.spam
    if not head.biases.size:
        return Explanation([], likeliest_first)

    # Each character is named by its word, or by itself; a space goes with what follows it.
    names = list(text)
    spans = zip(
        desk.page.words.starts[: reading.words], desk.page.words.ends[: reading.words], strict=True
    )
    for start, end in spans:
        names[start:end] = [text[start:end]] * (end - start)
    for at in np.flatnonzero(chars[:-1] & (SPACE | IN_WORD) == SPACE):
        names[at] = names[at + 1]

    margins: defaultdict[tuple[str, Source], float] = defaultdict(float)
    margins["base rate", "prior"] = head.biases[0] + head.offsets[0] / head.slopes[0]
    if reading.allowance:
        margins["allowance for a long text", "length"] = -reading.allowance / head.slopes[0]
    shares = [*_surface(desk, scorer, reading, names), *_terms(desk, scorer, reading, names, words)]
    for name, source, share in shares:
        margins[name, source] += share
    parts = [Part(*what, float(head.slopes[0] * share)) for what, share in margins.items() if share]
    parts.sort(key=lambda part: -abs(part.log_odds))
    return Explanation(parts, likeliest_first, text.strip() if reading.allowance else None)


def _surface(desk: Desk, scorer: Scorer, reading: Reading, names: list[str]) -> Iterator[_Share]:
    head, features = scorer.spam, desk.page.features
    slots = features.slots[: reading.features]
    weights, energies = unpacked(head.surface[slots, 0])
    emitted = features.hashes[: features.emitted[0]] >> 32 - scorer.reader.bits
    distinct, firsts = np.unique(emitted, return_index=True)
    places = features.origins[firsts[distinct.searchsorted(slots)]]
    length = surface_length.py_func(energies.sum() + head.surface_floor)  # type: ignore[attr-defined]
    shares = weights * head.steps[0] / length
    for place, share in zip(places.tolist(), shares.tolist(), strict=True):
        if place < len(names) and names[place] != " ":
            yield names[place], "word", share
        else:
            yield "length and mix of characters", "form", share


def _terms(
    desk: Desk, scorer: Scorer, reading: Reading, names: list[str], words: Sequence[str]
) -> Iterator[_Share]:
    head, expansion, ballot = scorer.spam, scorer.expansion, desk.ballot
    terms, totals = ballot.terms[: reading.terms], ballot.totals[: reading.terms]
    norm = np.sqrt(head.terms[terms, 0] @ totals**2 + head.term_floor)
    worth = dict(zip(terms.tolist(), head.terms[terms, 1] * totals / norm, strict=True))

    votes: defaultdict[int, list[_Share]] = defaultdict(list)
    for vote in range(reading.votes):
        voter, row, amount = ballot.voters[vote], ballot.patterns[vote], ballot.amounts[vote]
        word, name = ballot.words[voter], names[desk.page.words.starts[voter]]
        if row == ITSELF:
            votes[word].append((name, "word", amount))
        else:
            pattern = pattern_text(expansion, words, word, row)
            votes[expansion.rights[row]].append(
                (pattern, PATTERN_KINDS[expansion.kinds[row]], amount)
            )
    for term, cast in votes.items():
        whole = sum(amount for _, _, amount in cast)
        yield from ((name, source, worth[term] * amount / whole) for name, source, amount in cast)
