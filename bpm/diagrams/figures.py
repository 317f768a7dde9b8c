"""The sizes of things, and a laid-out chart. Lengths are pixels, from a chart's top left corner."""

from dataclasses import dataclass
from typing import NamedTuple

from bpm.diagrams.chart import Arrow, Chart, Step
from bpm.diagrams.text import width, wrap

NAME_SIZE, NAME_LINE = 13, 17
SMALL_SIZE, SMALL_LINE = 11, 14
CARD_WIDTH, INDENT, PADDING = 200, 36, 10
GATEWAY, HANDLE, LANE_HEADER = 36, 20, 32
_TEXT_ROOM = CARD_WIDTH - INDENT - PADDING

Point = tuple[int, int]


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def centre(self) -> Point:
        return self.x + self.width // 2, self.y + self.height // 2


@dataclass(frozen=True, slots=True)
class Face:
    """Wrapped text, and the size of the shape that it goes with."""

    width: int
    height: int
    name: tuple[str, ...] = ()
    detail: tuple[str, ...] = ()
    beside: int = 0
    """The room that a gateway's name takes on its right."""
    inside: "Layout | None" = None


@dataclass(frozen=True, slots=True)
class Node:
    step: Step
    box: Box
    face: Face

    @property
    def origin(self) -> Point:
        """Where a subprocess's own chart starts."""
        inside = self.face.inside
        assert inside
        return self.box.centre[0] - inside.width // 2, self.box.bottom - inside.height


@dataclass(frozen=True, slots=True)
class Edge:
    arrow: Arrow
    points: tuple[Point, ...]
    label: Box
    lines: tuple[str, ...]
    handle: Point


@dataclass(frozen=True, slots=True)
class Column:
    id: str
    name: str
    box: Box


@dataclass(frozen=True, slots=True)
class Layout:
    chart: Chart
    width: int
    height: int
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    columns: tuple[Column, ...]


def step_face(step: Step, inside: Layout | None) -> Face:
    if step.shape == "gateway":
        lines = wrap(step.name, 110, SMALL_SIZE, 2)
        beside = _widest(lines, SMALL_SIZE) + PADDING if lines else 0
        return Face(GATEWAY, GATEWAY, detail=lines, beside=beside)
    name = wrap(step.name, _TEXT_ROOM, NAME_SIZE, 2)
    detail = wrap(step.detail, _TEXT_ROOM, SMALL_SIZE, 2)
    across, down = CARD_WIDTH, text_height(name, detail) + 2 * PADDING
    if step.shape in {"start", "end"}:
        across = INDENT + max(_widest(name, NAME_SIZE), _widest(detail, SMALL_SIZE)) + PADDING + 4
    if inside:
        across, down = max(across, inside.width), down - PADDING + inside.height
    return Face(across + across % 2, down, name, detail, inside=inside)


def label_face(arrow: Arrow) -> Face:
    lines = wrap(arrow.name or arrow.when, 160, SMALL_SIZE, 2)
    if not lines:
        return Face(0, 0)
    return Face(_widest(lines, SMALL_SIZE) + PADDING, text_height((), lines) + 4, detail=lines)


def text_height(name: tuple[str, ...], detail: tuple[str, ...]) -> int:
    return len(name) * NAME_LINE + len(detail) * SMALL_LINE


def _widest(lines: tuple[str, ...], size: int) -> int:
    return max((width(line, size) for line in lines), default=0)
