"""An evaluation as one page, which runs no script and loads nothing."""

from collections.abc import Iterator
from importlib.resources import files
from itertools import islice
from xml.etree.ElementTree import Element, tostring

from filterd.model.explanation import Part
from filterd.training.evaluation.charts import calibration_chart, histogram_chart, tradeoff_chart
from filterd.training.evaluation.figures import EVEN_ODDS, Evaluation
from filterd.training.evaluation.markup import quoted, tag
from filterd.training.evaluation.mistakes import Mistake, Mistakes, mistakes_of
from filterd.training.evaluation.tables import Table, headline, tables_of

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_PARTS_SHOWN, _KINDS_SHOWN = 8, 3
_LONGEST_TEXT, _LONGEST_PART = 1000, 60


def report_of(evaluation: Evaluation, source: str) -> str:
    """`source` names the messages. The page quotes some, so it is as private as they are."""
    figures = evaluation.figures
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"filterd: evaluation of model {figures.model}"),
        tag("style", files(__package__).joinpath("report.css").read_text("utf-8")),
    )
    body = tag(
        "body",
        tag("h1", "Evaluation on ", quoted(source)),
        tag("p", headline(figures)),
        *(tag("p", "Note: ", quoted(note), class_="note") for note in figures.notes),
        tag("div", *map(_table, tables_of(figures)), class_="tables"),
        tag("div", *_charts(evaluation), class_="charts"),
        *(_mistakes(evaluation, group) for group in mistakes_of(evaluation)),
    )
    page = tostring(tag("html", head, body, lang="en"), "unicode", method="html")
    return f"<!doctype html>\n{page}\n"


def _table(table: Table) -> Element:
    headings = [tag("th", heading, scope="col") for heading in table.headings]
    rows = [tag("tr", *headings)] if headings else []
    width = max(map(len, table.rows))
    for row in table.rows:
        cells = (tag("td", quoted(cell)) for cell in row[1:] + [""] * (width - len(row)))
        rows.append(tag("tr", tag("th", quoted(row[0]), scope="row"), *cells))
    style = "wide" if headings or width > 4 else "narrow"
    return tag("section", tag("h2", table.title), tag("table", *rows), class_=style)


def _charts(evaluation: Evaluation) -> Iterator[Element]:
    point, calibration = evaluation.figures.at_threshold, evaluation.figures.calibration
    if not point:
        return
    sides = evaluation.scores[~evaluation.spam], evaluation.scores[evaluation.spam]
    if point.ham_blocked and point.spam_caught:
        yield _figure(tradeoff_chart(*sides, point), "The dot is the model's threshold.")
    ham, spam = (tag("b", f"■ {name}", class_=name) for name in ("ham", "spam"))
    chart = histogram_chart(*sides, point.threshold)
    yield _figure(chart, ham, " ", spam, ". The threshold is dashed.")
    if calibration:
        caption = "Honest scores lie on the dashed line. Bars are 95% intervals."
        yield _figure(calibration_chart(calibration), caption)


def _figure(chart: Element, *caption: Element | str) -> Element:
    return tag("figure", tag("h2", chart.attrib["aria-label"]), chart, tag("figcaption", *caption))


def _mistakes(evaluation: Evaluation, group: Mistakes) -> Element:
    if not group.worst:
        return tag("section", tag("h2", group.title), tag("p", "None.", class_="aside"))
    reasons = "each kind's probability" if group.of_kind else "log-odds towards spam (+) or ham (−)"
    return tag(
        "section",
        tag("h2", group.title),
        tag(
            "p", f"The worst {len(group.worst)} of {group.total:,}, with {reasons}.", class_="aside"
        ),
        *(tag("article", *_mistake(evaluation, one, group.of_kind)) for one in group.worst),
    )


def _mistake(evaluation: Evaluation, mistake: Mistake, of_kind: bool) -> Iterator[Element]:
    (row, explanation), labelled = mistake, evaluation.labelled
    score = evaluation.scores[row]
    if of_kind:
        verdict = f"named {evaluation.named[row] or 'nothing'}"
        chances = islice(explanation.kinds.items(), _KINDS_SHOWN)
        reasons = [tag("li", tag("b", f"{p:.3f}"), " ", quoted(kind)) for kind, p in chances]
    else:
        unblocked = "flagged" if score >= EVEN_ODDS else "passed"
        verdict = f"{'blocked' if score >= evaluation.model.block_from else unblocked}, {score:.3f}"
        reasons = [*map(_part, explanation.parts[:_PARTS_SHOWN])]
        if rest := explanation.parts[_PARTS_SHOWN:]:
            total = sum(part.log_odds for part in rest)
            reasons.append(_part(Part(f"{len(rest)} smaller parts", "form", total)))
    where = f" · line {labelled.places[row].line}, labelled {labelled.labels[row]}"
    yield tag("header", tag("b", quoted(verdict)), quoted(where))
    yield tag("blockquote", _shortened(labelled.texts[row], _LONGEST_TEXT))
    if explanation.window is not None:
        window = _shortened(explanation.window, _LONGEST_TEXT)
        yield tag("p", "Judged by its worst window: ", window, class_="aside")
    yield tag("ul", *reasons or [tag("li", "over 64 KiB, so not read")])


def _part(part: Part) -> Element:
    name = _shortened(part.text, _LONGEST_PART)
    return tag(
        "li",
        tag("b", f"{part.log_odds:+.2f}", class_="spam" if part.log_odds > 0 else "ham"),
        " ",
        name if part.source in ("word", "association", "hypernym") else tag("i", name),
        f" ({part.source})" if part.source in ("association", "hypernym") else "",
    )


def _shortened(text: str, most: int) -> Element:
    rest = [tag("i", f" … and {len(text) - most:,} more characters")] if text[most:] else []
    return tag("span", quoted(text[:most]), *rest)
