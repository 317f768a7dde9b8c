"""Charts as SVG. Widths are percentages, so a chart fits any page and its text keeps its size."""

from collections.abc import Sequence
from html import escape
from math import ceil

from django.utils.safestring import SafeString

from bpm.diagrams.shapes import element, title

_TOP, _FLOOR, _HEIGHT = 18, 150, 172
_MOST_LABELS = 5


def columns(name: str, values: Sequence[tuple[str, int]]) -> SafeString:
    """One column for each label. The highest has its number on it."""
    counts = [count for _label, count in values]
    most, step, every = max(counts), 100 / len(values), ceil(len(values) / _MOST_LABELS)
    drawn = [element("line", {"x2": "100%", "y1": _FLOOR, "y2": _FLOOR})]
    for n, (label, count) in enumerate(values):
        height, middle = ceil((_FLOOR - _TOP) * count / (most or 1)), _percent((n + 0.5) * step)
        box = {"x": _percent((n + 0.15) * step), "width": _percent(0.7 * step), "rx": 2}
        box |= {"y": _FLOOR - height, "height": height}
        drawn.append(element("rect", box, title(f"{label}: {count}")))
        if most and n == counts.index(most):
            drawn.append(element("text", {"x": middle, "y": _TOP - 5}, str(most)))
        if n % every == every // 2:
            drawn.append(element("text", {"x": middle, "y": _HEIGHT - 5}, escape(label)))
    attributes = {"class": "chart", "height": _HEIGHT, "role": "img", "aria-label": name}
    return SafeString(element("svg", attributes, *drawn))


def bar(most: float, **lengths: float) -> SafeString:
    """Bars from the same left edge, one over another, each named by its class.

    It stands in a table beside its numbers, so a screen reader skips it.
    """
    drawn = (
        element("rect", {"class": kind, "width": _percent(100 * value / most), "height": "100%"})
        for kind, value in lengths.items()
        if value > 0
    )
    return SafeString(element("svg", {"class": "bar", "aria-hidden": "true"}, *drawn))


def _percent(share: float) -> str:
    return f"{share:.2f}%"
