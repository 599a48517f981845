"""The figures in words, for the terminal and the page alike."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from filterd.training.evaluation.figures import Figures
from filterd.training.evaluation.kinds import Kind
from filterd.training.evaluation.rate import Rate
from filterd.training.evaluation.tradeoff import AtBudget, AtThreshold

_KINDS_SHOWN = 60


class Table(NamedTuple):
    title: str
    rows: list[list[str]]  # a name, then its figures
    headings: tuple[str, ...] = ()


def headline(figures: Figures) -> str:
    size = f"{figures.messages:,} message{'s' * (figures.messages > 1)}"
    sides = f": {figures.ham:,} ham, {figures.spam:,} spam" if figures.at_threshold else ""
    return f"Model {figures.model} on {size}{sides}. Brackets hold 95% intervals."


def tables_of(figures: Figures) -> Iterator[Table]:
    if point := figures.at_threshold:
        yield Table(f"At the model's threshold, {point.threshold:.6g}", _threshold_rows(point))
    if figures.at_half and figures.at_half != point:
        yield Table("At score 0.5", _threshold_rows(figures.at_half))
    if figures.at_ham_blocked:
        yield Table("Spam caught at other thresholds", [*map(_budget_row, figures.at_ham_blocked)])
    if fit := figures.calibration:
        areas = {"Calibration error": fit.error, "Brier score": fit.brier, "ROC area": figures.auc}
        yield Table("Scores", _rows(areas.items()))
    if naming := figures.naming:
        values = ("Named right", naming.right), ("Errors", naming.errors)
        yield Table("Naming kinds", _rows([*values, ("Macro F1", naming.macro_f1)]))
    if figures.kinds:
        yield _kinds_table(figures.kinds)


def _percent(share: float) -> str:
    """Never rounded to 0% or 100%: one blocked message in a million is not none."""
    digits = 2
    while 0 < min(share, 1 - share) < 10 ** -(digits + 2):
        digits += 1
    return f"{share:.{digits}%}"


def _interval(rate: Rate) -> str:
    return f"[{_percent(rate.low)}, {_percent(rate.high)}]"


def _cells(value: Rate | float) -> list[str]:
    if isinstance(value, Rate):
        return [_percent(value.rate), _interval(value), f"{value.count:,} of {value.of:,}"]
    return [f"{value:,}" if isinstance(value, int) else f"{value:.4f}"]


def _rows(values: Iterable[tuple[str, Rate | float | None]]) -> list[list[str]]:
    return [[name, *_cells(value)] for name, value in values if value is not None]


def _threshold_rows(point: AtThreshold) -> list[list[str]]:
    names = "Spam caught", "Ham blocked", "Precision", "Errors", "F1", "MCC"
    rates = point.spam_caught, point.ham_blocked, point.precision
    return _rows(zip(names, (*rates, point.errors, point.f1, point.mcc), strict=True))


def _budget_row(budget: AtBudget) -> list[str]:
    remarks = [] if budget.threshold is None else [f"from {budget.threshold}"]
    if not budget.enough_ham:
        remarks.append(f"rough with under {1 / budget.most_ham_blocked:,.0f} ham")
    name = f"{100 * budget.most_ham_blocked:g}% of ham blocked"
    return [name, *_cells(budget.spam_caught), "; ".join(remarks)]


def _kind_cells(kind: Kind) -> dict[str, str]:
    cells = {"Kind": kind.name, "Messages": f"{kind.messages:,}"}
    if kind.caught:
        cells["Caught"] = f"{_percent(kind.caught.rate)} {_interval(kind.caught)}"
    if kind.recall:
        cells["Named right"] = _percent(kind.recall.rate)
        cells["Precision"] = _percent(kind.precision.rate) if kind.precision else "-"
        cells["F1"] = f"{kind.f1:.3f}"
    if kind.mistaken_for:
        cells["Most taken for"] = "{} ({:,})".format(*next(iter(kind.mistaken_for.items())))
    return cells


def _kinds_table(kinds: list[Kind]) -> Table:
    shown = [_kind_cells(kind) for kind in kinds[:_KINDS_SHOWN]]
    headings = tuple(dict.fromkeys(heading for cells in shown for heading in cells))
    rows = [[cells.get(heading, "-") for heading in headings] for cells in shown]
    if rest := kinds[_KINDS_SHOWN:]:
        rows.append([f"{len(rest):,} more", f"{sum(kind.messages for kind in rest):,}"])
    return Table("Each kind", rows, headings)
