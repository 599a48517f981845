"""Reading labelled messages, for training and evaluation."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from filterd.errors import FilterdError
from filterd.files.formats import read_rows
from filterd.files.layout import MAX_LABEL_LENGTH, Wanted
from filterd.files.source import name_of, place
from filterd.files.words import HAM, HAM_WORDS, SPAM, SPAM_WORDS, fold
from filterd.progress import Progress, unreported


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return place(self.file, self.line)


@dataclass(frozen=True)
class Reading:
    label: str
    count: int


@dataclass
class Labelled:
    texts: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)  # "ham", "spam" or a kind of spam
    places: list[Place] = field(default_factory=list)
    readings: dict[str, Reading] = field(default_factory=dict)  # as written; commonest first
    notes: list[str] = field(default_factory=list)


def read_labelled(
    paths: Sequence[str],
    *,
    ham: Collection[str] = (),
    progress: Progress = unreported,
    text_column: str | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
) -> Labelled:
    """Every row of the files, or FilterdError. `ham` names more legitimate labels."""
    labelled = Labelled()
    wanted = Wanted(True, text_column, label_column)
    written: list[str] = []
    for path in paths:
        name, before = name_of(path), len(written)
        for rows in read_rows(path, wanted, encoding, progress, labelled.notes.append):
            labelled.texts += [row.text for row in rows]
            labelled.places += [Place(name, row.line) for row in rows]
            written += [(row.label or "").strip() for row in rows]
        if len(written) == before:
            raise FilterdError(f"{name}: has no messages")
    counts = Counter(written)
    for label in counts:
        if not fold(label) or len(label) > MAX_LABEL_LENGTH or "\n" in label:
            problem = "has a long text where its label should be" if fold(label) else "has no label"
            raise FilterdError(f"{labelled.places[written.index(label)]}: {problem}")
    labelled.readings = _readings(counts, ham)
    labelled.labels = [labelled.readings[label].label for label in written]
    seen = {fold(label) for label in counts}
    labelled.notes += [
        f"no row has the --ham label {name!r}" for name in ham if fold(name) not in seen
    ]
    return labelled


def _readings(counts: Counter[str], ham: Collection[str]) -> dict[str, Reading]:
    meanings = dict.fromkeys(SPAM_WORDS, SPAM) | dict.fromkeys([*HAM_WORDS, *map(fold, ham)], HAM)
    numbers = {word for word in map(fold, counts) if word.removeprefix("-").isdecimal()}
    if numbers == {"-1", "1"} and meanings["1"] == SPAM:
        meanings["-1"] = HAM
    elif numbers & {"0", "1"} and meanings["1"] == HAM:
        # The user has turned the usual coding round.
        meanings["0"] = HAM if "0" in map(fold, ham) else SPAM
    return {
        # A kind is named by the commonest of its spellings.
        label: Reading(meanings.setdefault(fold(label), _kind_name(label)), count)
        for label, count in counts.most_common()
    }


def _kind_name(label: str) -> str:
    return unicodedata.normalize("NFKC", label).lower().removeprefix("__label__")
