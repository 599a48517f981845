"""Labelled rows made fit to learn from, with a note on each thing that was set aside."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from filterd.errors import FilterdError
from filterd.files.labelled import Labelled
from filterd.files.words import HAM, SPAM
from filterd.text.arrays import Array
from filterd.text.limits import MAX_TEXT_BYTES

# One for each fold.
FEWEST_EXAMPLES = 5
MOST_KINDS = 50


@dataclass
class Lessons:
    texts: list[str]  # distinct; the labelled ones first
    spam: Array  # for each text 1, 0 for ham, or -1 if it has no label
    kinds: Array  # an index of `kind_names`, or -1
    kind_names: tuple[str, ...]
    notes: list[str]
    goals: Array | float = 1.0  # how far from the boundary each text should lie


def _readable(text: str) -> bool:
    return (
        len(text) * 4 <= MAX_TEXT_BYTES
        or len(text.encode(errors="surrogatepass")) <= MAX_TEXT_BYTES
    )


def _where(labelled: Labelled, rows: Sequence[int]) -> str:
    return (
        "; ".join(str(labelled.places[row]) for row in rows[:2]) if labelled.places else "in memory"
    )


def _one_label_each(labelled: Labelled, notes: list[str]) -> dict[str, str]:
    labels: dict[str, str] = {}
    disputes: dict[str, Counter[str]] = {}
    too_long = []
    for row, (text, label) in enumerate(zip(labelled.texts, labelled.labels, strict=True)):
        if not _readable(text):
            too_long.append(row)
        elif labels.setdefault(text, label) != label:
            disputes[text] = Counter()
    if too_long:
        notes.append(f"rows over 64 KiB, left out: {len(too_long)} ({_where(labelled, too_long)})")
    if repeats := len(labelled.texts) - len(too_long) - len(labels):
        notes.append(f"rows that repeat a text, which counts once: {repeats}")
    if not disputes:
        return labels

    example, sides = next(iter(disputes)), dict[str, int]()
    for row, (text, label) in enumerate(zip(labelled.texts, labelled.labels, strict=True)):
        if text in disputes:
            disputes[text][label] += 1
            if text == example:
                sides.setdefault(label, row)
    for text, votes in disputes.items():
        ham = votes.pop(HAM, 0)
        if ham == votes.total():
            del labels[text]
        else:
            labels[text] = HAM if ham > votes.total() else votes.most_common(1)[0][0]
    where = _where(labelled, list(sides.values()))
    notes.append(
        f"texts with more than one label: {len(disputes)} ({where})."
        " The commoner label counts, and a tie between ham and spam is left out"
    )
    return labels


def _named_kinds(counts: Counter[str], kinds_only: bool, notes: list[str]) -> tuple[str, ...]:
    kinds = {
        label: count for label, count in counts.items() if kinds_only or label not in (HAM, SPAM)
    }
    named = tuple(sorted(kind for kind, count in kinds.items() if count >= FEWEST_EXAMPLES))
    if len(named) > MOST_KINDS:
        raise FilterdError(f"{len(named)} kinds of spam is over the limit of {MOST_KINDS}")
    if rare := [f"{kind} ({count})" for kind, count in kinds.items() if kind not in named]:
        fate = "left out" if kinds_only else "learnt as spam but never named"
        listed = ", ".join(rare[:10]) + (f" and {len(rare) - 10} more" if rare[10:] else "")
        notes.append(f"kinds with under {FEWEST_EXAMPLES} examples are {fate}: {listed}")
    # With no rival, a kind would be given to all spam.
    if not kinds_only and len(named) == 1 and 2 * counts[named[0]] <= counts.total() - counts[HAM]:
        notes.append(f"{named[0]} is the only kind and most spam is not of it, so it is not named")
        return ()
    return named


def _require_enough(counts: Counter[str], kinds: tuple[str, ...], kinds_only: bool) -> None:
    ham, spam = counts[HAM], counts.total() - counts[HAM]
    if kinds_only:
        if len(kinds) < 2:
            raise FilterdError(f"naming kinds needs two kinds with {FEWEST_EXAMPLES} examples each")
    elif not ham:
        raise FilterdError(
            "no message has a legitimate label, such as ham, 0 or 正常."
            " Name yours with --ham LABEL, or use --kinds-only for a model that only categorises"
        )
    elif not spam:
        raise FilterdError("every message is labelled legitimate; training needs spam too")
    elif min(ham, spam) < FEWEST_EXAMPLES:
        raise FilterdError(
            f"too few messages: {ham} distinct ham and {spam} spam."
            f" Training needs {FEWEST_EXAMPLES} of each, and a good model needs hundreds"
        )


def prepare(labelled: Labelled, unlabelled: Sequence[str], kinds_only: bool) -> Lessons:
    notes: list[str] = []
    labels = _one_label_each(labelled, notes)
    counts = Counter(labels.values())
    names = _named_kinds(counts, kinds_only, notes)
    try:
        _require_enough(counts, names, kinds_only)
    except FilterdError as error:
        raise FilterdError("\n".join([str(error), *notes])) from None
    raw = [text for text in dict.fromkeys(unlabelled) if text not in labels]
    extra = list(filter(_readable, raw))
    if len(extra) < len(raw):
        notes.append(f"unlabelled rows over 64 KiB, left out: {len(raw) - len(extra)}")
    numbers, unknown = {name: index for index, name in enumerate(names)}, [-1] * len(extra)
    return Lessons(
        texts=[*labels, *extra],
        spam=np.array([int(label != HAM) for label in labels.values()] + unknown),
        kinds=np.array([numbers.get(label, -1) for label in labels.values()] + unknown),
        kind_names=names,
        notes=notes,
    )
