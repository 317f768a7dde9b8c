"""Pieces of SVG. All text goes through `element` and `lines`, which escape it."""

from collections.abc import Iterable, Sequence
from functools import cache
from html import escape

from lucide.templatetags.lucide import lucide

from bpm.diagrams.figures import Box, Point
from bpm.diagrams.text import printable

_BEND, _HEAD = 6, 7
_BREAKS = {code: f"&#{code};" for code in b"\t\n\r"}


def element(tag: str, attributes: dict[str, object], *children: str) -> str:
    """Leaves out the attributes that are None."""
    spelled = "".join(
        f' {name}="{value if isinstance(value, int) else _attribute(str(value))}"'
        for name, value in attributes.items()
        if value is not None
    )
    return f"<{tag}{spelled}>{''.join(children)}</{tag}>"


def _attribute(value: str) -> str:
    # An id must come back from the page unchanged, and XML would read these as spaces.
    return escape(printable(value)).translate(_BREAKS)


def title(text: str) -> str:
    return element("title", {}, escape(text))


def lines(kind: str, texts: Iterable[str], x: int, top: int, height: int) -> str:
    baseline = top + height * 3 // 4
    return "".join(
        element("text", {"class": kind, "x": x, "y": baseline + number * height}, escape(text))
        for number, text in enumerate(texts)
    )


def rectangle(kind: str, box: Box, radius: int) -> str:
    return element("rect", {"class": kind, **box._asdict(), "rx": radius})


def diamond(kind: str, box: Box) -> str:
    x, y = box.centre
    return element(
        "path", {"class": kind, "d": f"M{x} {box.y}L{box.right} {y} {x} {box.bottom} {box.x} {y}Z"}
    )


def disc(kind: str, centre: Point, radius: int) -> str:
    return element("circle", {"class": kind, "cx": centre[0], "cy": centre[1], "r": radius})


def icon(name: str, centre: Point, size: int) -> str:
    corner = (centre[0] - size // 2, centre[1] - size // 2)
    return moved("dg-icon", corner, _icon(name, size))


@cache
def _icon(name: str, size: int) -> str:
    return " ".join(lucide(name, size=size, aria_hidden="true").split())


def moved(kind: str, to: Point, content: str) -> str:
    return element("g", {"class": kind, "transform": f"translate({to[0]} {to[1]})"}, content)


def line(kind: str, points: Sequence[Point]) -> str:
    """With rounded corners. It stops short, under its arrowhead."""
    path = ["M{} {}".format(*points[0])]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        start, end = _towards(corner, before, _BEND), _towards(corner, after, _BEND)
        path.append("L{} {}Q{} {} {} {}".format(*start, *corner, *end))
    path.append("L{} {}".format(*_towards(points[-1], points[-2], _HEAD)))
    return element("path", {"class": kind, "d": "".join(path)})


def arrowhead(points: Sequence[Point]) -> str:
    (x, y), (from_x, from_y) = points[-1], points[-2]
    dx, dy = (from_x > x) - (from_x < x), (from_y > y) - (from_y < y)
    path = f"M{x} {y}l{dx * _HEAD + dy * 4} {dy * _HEAD + dx * 4} {-dy * 8} {-dx * 8}Z"
    return element("path", {"class": "dg-head", "d": path})


def _towards(start: Point, end: Point, most: int) -> Point:
    dx, dy = (max(-most, min(most, int((b - a) / 2))) for a, b in zip(start, end, strict=True))
    return start[0] + dx, start[1] + dy
