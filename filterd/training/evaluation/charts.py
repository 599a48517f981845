"""The page's charts, as inline SVG. Colours come from the style sheet, by class."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from filterd.text.arrays import Array
from filterd.training.evaluation.calibration import Calibration
from filterd.training.evaluation.markup import tag
from filterd.training.evaluation.tradeoff import AtThreshold, curve_of

_WIDTH, _HEIGHT = 360, 300
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 342, 18, 256
_BARS = 20


class Axis(NamedTuple):
    title: str
    ticks: dict[float, str]
    share: Callable[[Any], Any]  # how far along a value is, from 0 to 1


def _even(title: str, label: str, start: float = 0.0) -> Axis:
    ticks = {value: label.format(value) for value in np.linspace(start, 1, 6).tolist()}
    return Axis(title, ticks, lambda value: (value - start) / (1 - start))


def _logarithmic(title: str, least: int, most: int, label: Callable[[float], str]) -> Axis:
    """From 10**least to 10**most, with zero a step below."""
    powers = range(most, least - 1, -1 if most - least < 5 else -2)
    ticks = {0.0: "0"} | {10.0**power: label(10.0**power) for power in powers}
    zero = least - (most - least) / 5
    return Axis(title, ticks, lambda v: (np.log10(np.maximum(v, 10**zero)) - zero) / (most - zero))


class Chart:
    def __init__(self, name: str, across: Axis, up: Axis) -> None:
        self._across, self._up = across, up
        box = f"0 0 {_WIDTH} {_HEIGHT}"
        self.svg = tag("svg", viewBox=box, role="img", aria_label=name)
        for value, label in across.ticks.items():
            x = self.x(value)
            self.add("line", x1=x, x2=x, y1=_TOP, y2=_BOTTOM, class_="grid")
            self.add("text", label, x=x, y=_BOTTOM + 16)
        for value, label in up.ticks.items():
            y = self.y(value)
            self.add("line", x1=_LEFT, x2=_RIGHT, y1=y, y2=y, class_="grid")
            self.add("text", label, x=_LEFT - 6, y=y + 4, class_="end")
        self.add("text", across.title, x=(_LEFT + _RIGHT) / 2, y=_HEIGHT - 8)
        self.add("text", up.title, transform=f"translate(11 {(_TOP + _BOTTOM) / 2}) rotate(-90)")

    def x(self, value: Any) -> Any:
        return np.round(_LEFT + self._across.share(value) * (_RIGHT - _LEFT), 1)

    def y(self, value: Any) -> Any:
        return np.round(_BOTTOM - self._up.share(value) * (_BOTTOM - _TOP), 1)

    def add(self, name: str, /, *children: Element | str, **attributes: object) -> None:
        self.svg.append(tag(name, *children, **attributes))

    def line(self, xs: Any, ys: Any, style: str) -> None:
        # Points that fall on the same spot are drawn once, which bounds the page's size.
        points = dict.fromkeys(zip(*(p.tolist() for p in (self.x(xs), self.y(ys))), strict=True))
        self.add("polyline", points=" ".join(f"{x},{y}" for x, y in points), class_=style)

    def dot(self, x: float, y: float, hint: str) -> None:
        self.add("circle", tag("title", hint), cx=self.x(x), cy=self.y(y), r=4)


def tradeoff_chart(ham: Array, spam: Array, point: AtThreshold) -> Element:
    assert point.ham_blocked
    assert point.spam_caught
    curve = curve_of(ham, spam)
    # The curve starts from the most that can be caught with no ham blocked.
    start = np.flatnonzero(curve.ham == 0)[-1]
    lowest = min(curve.spam[start], point.spam_caught.rate)
    floor = next(floor for floor in (0.95, 0.9, 0.75, 0.5, 0.0) if floor <= lowest)
    least = min(-math.ceil(math.log10(ham.size)), -1)
    across = _logarithmic("Ham blocked", least, 0, lambda share: f"{100 * share:g}%")
    chart = Chart("Trade-off", across, _even("Spam caught", "{:.0%}", floor))
    chart.line(curve.ham[start:], curve.spam[start:], "curve")
    chart.dot(point.ham_blocked.rate, point.spam_caught.rate, f"threshold {point.threshold:.6g}")
    return chart.svg


def histogram_chart(ham: Array, spam: Array, threshold: float) -> Element:
    sides = {"ham": ham, "spam": spam}
    counts = {name: np.histogram(scores, _BARS, (0, 1))[0] for name, scores in sides.items()}
    most = max(1, math.ceil(math.log10(max(map(max, counts.values())))))
    up = _logarithmic("Messages", 0, most, lambda n: f"{n / 1000:g}k" if n > 999 else f"{n:g}")
    chart = Chart("Scores", _even("Score", "{:.1f}"), up)
    for side, (name, heights) in enumerate(counts.items()):
        for bar in np.flatnonzero(heights).tolist():
            hint = f"{heights[bar]:,} {name} from {bar / _BARS:g} to {(bar + 1) / _BARS:g}"
            x, y = chart.x((bar + 0.05 + 0.45 * side) / _BARS), chart.y(heights[bar])
            width, height = f"{0.45 * (_RIGHT - _LEFT) / _BARS:.1f}", f"{_BOTTOM - y:.1f}"
            chart.add("rect", tag("title", hint), x=x, y=y, width=width, height=height, class_=name)
    chart.line(np.full(2, threshold), np.array([0, 10**most]), "guide")
    return chart.svg


def calibration_chart(calibration: Calibration) -> Element:
    chart = Chart("Calibration", _even("Mean score", "{:.1f}"), _even("Share of spam", "{:.0%}"))
    chart.line(np.arange(2), np.arange(2), "guide")
    for group in calibration.bins:
        spam = group.spam
        chart.line(np.full(2, group.mean_score), np.array([spam.low, spam.high]), "interval")
        chart.dot(group.mean_score, spam.rate, f"{spam.count:,} of {spam.of:,} are spam")
    return chart.svg
