"""The compiled scorer: a batch of texts in, scores and kinds out."""

from typing import NamedTuple

import numpy as np

from filterd.model.expansion import Ballot, Expansion, expand, new_ballot
from filterd.model.head import Head, log_odds, margin
from filterd.model.window import (
    SHEET,
    STRETCH,
    Pieces,
    Window,
    Windowing,
    credit,
    cut_pieces,
    doubt,
    frame,
    new_pieces,
    width_of,
    worst_window,
)
from filterd.text.arrays import Array, F64Rows
from filterd.text.compiled import inline, kernel, pasted, stage
from filterd.text.reader import Page, Reader, new_page, read_chars, read_features

# How far a window's log-odds may lie above its rating, for deciding whether to read it.
_RATING_ERROR = 2.0


class Scorer(NamedTuple):
    """All that scoring reads. It is never written, so threads share it."""

    reader: Reader
    expansion: Expansion
    windowing: Windowing
    spam: Head  # one class; none in a model that only names kinds
    kinds: Head
    code_matrix: F64Rows  # empty where the likeliest kind wins


class Desk(NamedTuple):
    """All that scoring writes. Each thread has its own."""

    page: Page
    ballot: Ballot
    pieces: Pieces
    kind_margins: Array


class Reading(NamedTuple):
    """What is on the desk, and what it came to."""

    size: int
    words: int
    features: int
    votes: int
    terms: int
    allowance: float  # above 0 if the reading is of a window


class Verdicts(NamedTuple):
    scores: Array
    kinds: Array  # an index of the model's kinds, or -1
    too_long: Array


def new_desk(scorer: Scorer) -> Desk:
    return Desk(
        new_page(),
        new_ballot(scorer.expansion),
        new_pieces(),
        np.zeros(scorer.kinds.biases.size),
    )


@inline
def _margin(head: Head, column: int, reading: Reading, desk: Desk) -> float:
    slots, terms = desk.page.features.slots[: reading.features], desk.ballot.terms[: reading.terms]
    return margin(head, column, slots, terms, desk.ballot.totals)


@stage
def _read_odds(scorer: Scorer, chars: Array, allowance: float, desk: Desk) -> tuple[Reading, float]:
    words, features = read_features(scorer.reader, chars, desk.page)
    votes, terms = expand(scorer.expansion, desk.page.words.keys[:words], desk.ballot)
    reading = Reading(chars.size, words, features, votes, terms, allowance)
    if not scorer.spam.biases.size:
        return reading, -np.inf
    return reading, log_odds(scorer.spam, 0, _margin(scorer.spam, 0, reading, desk)) - allowance


@stage
def _read_window(scorer: Scorer, chars: Array, window: Window, desk: Desk) -> tuple[Reading, float]:
    framed = desk.pieces.window[: frame(chars, window, desk.pieces)]
    reading, odds = _read_odds(scorer, framed, window.allowance, desk)
    lost = doubt(scorer.windowing, odds)
    size, words, features, votes, terms, allowance = reading
    return Reading(size, words, features, votes, terms, allowance + lost), odds - lost


@pasted
def _read_worst(scorer: Scorer, chars: Array, desk: Desk) -> tuple[Reading, float]:
    """The whole text or its worst window, whichever has the greater log-odds."""
    windowing, head, pieces = scorer.windowing, scorer.spam, desk.pieces
    if width_of(chars) <= windowing.long or not scorer.reader.bits or not head.biases.size:
        return _read_odds(scorer, chars, 0.0, desk)
    for start in range(0, chars.size, SHEET):
        sheet = chars[start : start + SHEET]
        reading, odds = _read_odds(scorer, sheet, 0.0, desk)
        credit(
            head, desk.page.features, scorer.reader.bits, pieces.credits[start : start + sheet.size]
        )
    most = odds if chars.size <= SHEET else -np.inf
    count, worst = cut_pieces(chars, pieces), Window(0, 0, 0.0, 0.0)
    for stretch in range(0, max(count, 1), STRETCH):
        window = worst_window(windowing, head, pieces.totals, count, stretch)
        hope = window.rating + _RATING_ERROR
        if hope - doubt(windowing, hope) >= most:
            reading, odds = _read_window(scorer, chars, window, desk)
            if odds > most:
                most, worst = odds, window
    # The desk must end up holding what decided.
    if odds == most and (worst.end or not reading.allowance):
        return reading, odds
    if worst.end:
        return _read_window(scorer, chars, worst, desk)
    return _read_odds(scorer, chars, 0.0, desk)


@stage
def likeliest_kind(head: Head, code_matrix: Array, margins: Array) -> int:
    """By probability; or by agreement with the code matrix, where the larger margin wins a tie."""
    best, chosen = (-np.inf, -np.inf), -1
    for kind in range(margins.size):
        merit = 0.0 if code_matrix.size else log_odds(head, kind, margins[kind])
        for other in range(code_matrix.shape[1]):
            merit += code_matrix[kind, other] * np.sign(margins[other])
        if (merit, margins[kind]) > best:
            best, chosen = (merit, margins[kind]), kind
    return chosen


@kernel
def judge(
    scorer: Scorer, data: bytes, lengths: Array, kinds_from: float, desk: Desk, verdicts: Verdicts
) -> tuple[int, int, int, int, int, float]:
    """Fill the verdicts. Returns the last text's `Reading`, as a plain tuple, quick to box."""
    at, reading = 0, Reading(0, 0, 0, 0, 0, 0.0)
    for text in range(lengths.size):
        at, size = read_chars(scorer.reader, data, at, lengths[text], desk.page)
        verdicts.scores[text], verdicts.kinds[text], verdicts.too_long[text] = 1.0, -1, not size
        if not size:
            continue
        reading, odds = _read_worst(scorer, desk.page.chars[:size], desk)
        verdicts.scores[text] = 1 / (1 + np.exp(-odds))
        if verdicts.scores[text] >= kinds_from or not scorer.spam.biases.size:
            for kind in range(desk.kind_margins.size):
                desk.kind_margins[kind] = _margin(scorer.kinds, kind, reading, desk)
            verdicts.kinds[text] = likeliest_kind(
                scorer.kinds, scorer.code_matrix, desk.kind_margins
            )
    return reading[:]
