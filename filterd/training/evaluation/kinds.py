"""Figures for each kind of spam: how much of it is caught, and how well it is named."""

from collections import Counter
from collections.abc import Collection, Sequence
from statistics import fmean

import msgspec

from filterd.training.evaluation.rate import Rate, rate_of


class Kind(msgspec.Struct, frozen=True):
    name: str
    messages: int
    caught: Rate | None  # None if the model never blocks
    # These need a kind that the model can name.
    recall: Rate | None = None
    precision: Rate | None = None
    f1: float | None = None
    mistaken_for: dict[str, int] = {}  # commonest first


class Naming(msgspec.Struct, frozen=True):
    """Over the messages of the kinds that the model can name, blocked or not."""

    right: Rate
    errors: int
    macro_f1: float


def kinds_of(
    labels: Sequence[str],
    named: Sequence[str | None],
    known: Collection[str],
    blocked: Sequence[bool] | None,
) -> list[Kind]:
    """One for each label, commonest first. `named` is the model's kind for each message."""
    caught = Counter(label for label, hit in zip(labels, blocked or (), strict=False) if hit)
    answers: dict[str, Counter[str | None]] = {kind: Counter() for kind in known}
    for (label, answer), count in Counter(zip(labels, named, strict=True)).items():
        if label in answers:
            answers[label][answer] = count
    given = sum(answers.values(), Counter[str | None]())

    def kind(name: str, size: int) -> Kind:
        catch = None if blocked is None else rate_of(caught[name], size)
        if name not in answers:
            return Kind(name, size, catch)
        right, counts = answers[name][name], answers[name].most_common()
        return Kind(
            name,
            size,
            catch,
            recall=rate_of(right, size),
            precision=rate_of(right, given[name]) if given[name] else None,
            f1=2 * right / (size + given[name]),
            mistaken_for={other: count for other, count in counts if other and other != name},
        )

    return [kind(name, size) for name, size in Counter(labels).most_common()]


def naming_of(kinds: Sequence[Kind]) -> Naming | None:
    recalls = [kind.recall for kind in kinds if kind.recall]
    if not recalls:
        return None
    right = rate_of(sum(rate.count for rate in recalls), sum(rate.of for rate in recalls))
    return Naming(right, right.of - right.count, fmean(k.f1 for k in kinds if k.f1 is not None))
