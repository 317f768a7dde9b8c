"""Coordinates for a chart.

Nothing can overlap: a row holds steps or labels side by side, an arrow's vertical part has its own
room in each row that it passes, and its horizontal parts run on tracks between the rows.
"""

from collections import defaultdict
from functools import lru_cache
from itertools import groupby

from bpm.diagrams import figures
from bpm.diagrams.chart import Chart
from bpm.diagrams.figures import HANDLE, LANE_HEADER, Box, Column, Edge, Layout, Node, Point
from bpm.diagrams.grid import NO_LANE, Grid
from bpm.diagrams.packing import Packing

_TRACK, _CLEARANCE, _PORT = 10, 10, 8

_Port = tuple[int, int, bool]
"""A step, the x at which arrows meet it, and whether they leave it."""


@lru_cache(maxsize=64)
def lay_out(chart: Chart) -> Layout:
    return _Plan(chart).layout()


class _Plan:
    def __init__(self, chart: Chart) -> None:
        self.chart, self.grid = chart, Grid(chart)
        self.faces = [
            figures.step_face(step, _Plan(step.inside).layout() if step.inside else None)
            for step in chart.steps
        ]
        self.labels = [figures.label_face(arrow) for arrow in chart.arrows]
        self.across = Packing(self.grid, self.faces, self.labels)
        self.in_row: dict[int, list[int]] = defaultdict(list)
        for step, row in enumerate(self.grid.rows):
            self.in_row[row].append(step)
        self.label_rows = {self.across.label_row(way) for way in self.grid.loops}
        """A loop within one row has its label among the steps, in the way of their sides."""
        self.ports = [
            (self._port(way, leaves=True), self._port(way, leaves=False))
            for way in range(len(chart.arrows))
        ]
        self.heights = self._heights()
        self.tops: list[int] = []
        self.tracks: dict[_Port, int] = {}
        self.height = self._stack_rows()

    def layout(self) -> Layout:
        nodes = tuple(
            Node(step, self._box(number), self.faces[number])
            for number, step in enumerate(self.chart.steps)
        )
        edges = tuple(map(self._edge, range(len(self.chart.arrows))))
        names = {NO_LANE: ("", ""), **dict(enumerate(self.chart.lanes))}
        columns = tuple(
            Column(*names[lane], Box(left, 0, right - left, self.height))
            for lane, (left, right) in self.across.lanes.items()
            if self.chart.lanes
        )
        return Layout(self.chart, self.across.width, self.height, nodes, edges, columns)

    def _port(self, way: int, *, leaves: bool) -> _Port | None:
        """At the step's bottom or top. None for a loop that has a clear way to its side."""
        arrow, rows, centres = self.chart.arrows[way], self.grid.rows, self.across.steps
        step = arrow.source if leaves else arrow.target
        x, line = centres[step], self.across.arrows[way]
        if rows[arrow.target] > rows[arrow.source]:
            return step, x, leaves
        low, high = sorted((x, line))
        blocked = any(low < centres[other] < high for other in self.in_row[rows[step]])
        beside = self.faces[step].beside and line > x
        if not (blocked or beside or rows[step] in self.label_rows):
            return None
        aside = 0 if self.chart.steps[step].shape == "gateway" else 2 * _PORT
        return step, x + (aside if line > x else -aside), leaves

    def _heights(self) -> list[int]:
        heights = [HANDLE] * (max(self.grid.rows, default=0) + 1)
        for face, row in zip(self.faces, self.grid.rows, strict=True):
            heights[row] = max(heights[row], face.height)
        for way, label in enumerate(self.labels):
            row = self.across.label_row(way)
            heights[row] = max(heights[row], label.height + HANDLE)
        return heights

    def _stack_rows(self) -> int:
        """Arrows that share a port share a track, and so do those that stay apart."""
        reaches: dict[int, dict[_Port, list[int]]] = defaultdict(dict)
        for line, ports in zip(self.across.arrows, self.ports, strict=True):
            for port in filter(None, ports):
                step, x, leaves = port
                reaches[self.grid.rows[step] + leaves].setdefault(port, [x]).append(line)
        y = _CLEARANCE + (LANE_HEADER if self.chart.lanes else 0)
        for row, height in enumerate([*self.heights, 0]):
            ends: list[int] = []
            y += _CLEARANCE if row % 2 else 0
            for low, high, port in sorted((min(xs), max(xs), p) for p, xs in reaches[row].items()):
                track = 0
                if low < high:
                    track = next((n for n, end in enumerate(ends) if end < low), len(ends))
                    ends[track : track + 1] = [high + _TRACK]
                self.tracks[port] = y + track * _TRACK + _TRACK // 2
            y += len(ends) * _TRACK + (_TRACK // 2 if row % 2 else _CLEARANCE)
            self.tops.append(y)
            y += height
        return y + _CLEARANCE

    def _box(self, step: int) -> Box:
        face, row = self.faces[step], self.grid.rows[step]
        y = self.tops[row] + (self.heights[row] - face.height) // 2
        return Box(self.across.steps[step] - face.width // 2, y, face.width, face.height)

    def _edge(self, way: int) -> Edge:
        arrow, x, face = self.chart.arrows[way], self.across.arrows[way], self.labels[way]
        out, into = self.ports[way]
        points = [
            *self._stub(arrow.source, out, x, -_PORT),
            *reversed(self._stub(arrow.target, into, x, _PORT)),
        ]
        row = self.across.label_row(way)
        top = self.tops[row] + (self.heights[row] - face.height - HANDLE) // 2
        label = Box(x - face.width // 2, top, face.width, face.height)
        source, target = self.grid.rows[arrow.source], self.grid.rows[arrow.target]
        middle = row if source == target else (source + target) // 2 | 1
        y = self.tops[middle] + self.heights[middle] // 2
        handle = (x, label.bottom + HANDLE // 2 if middle == row else y)
        return Edge(arrow, _corners(points), label, face.detail, handle)

    def _stub(self, step: int, port: _Port | None, line: int, offset: int) -> list[Point]:
        """From a step to the vertical part of its arrow."""
        box = self._box(step)
        if port is None:
            y = box.centre[1] + (0 if self.chart.steps[step].shape == "gateway" else offset)
            return [(box.x if line < box.x else box.right, y), (line, y)]
        _, x, leaves = port
        track = self.tracks[port]
        return [(x, box.bottom if leaves else box.y), (x, track), (line, track)]


def _corners(points: list[Point]) -> tuple[Point, ...]:
    runs = [list(run) for _, run in groupby(points, key=lambda point: point[0])]
    return tuple(point for run in runs for point in dict.fromkeys((run[0], run[-1])))
