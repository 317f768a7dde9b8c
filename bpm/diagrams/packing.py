"""Places strands from left to right in their lanes, each clear of all that came before it."""

from collections import defaultdict
from typing import NamedTuple

from bpm.diagrams.figures import CARD_WIDTH, HANDLE, Face
from bpm.diagrams.grid import Grid

_APART = 8
"""On each side of everything."""
_MARGIN = 8


class _Extent(NamedTuple):
    first_row: int
    last_row: int
    left: int
    right: int


class _Skyline:
    """How far each row is filled."""

    def __init__(self, rows: int) -> None:
        self.filled = [0] * rows

    def place(self, extents: list[_Extent], at_least: int = 0) -> int:
        clear = (max(self.filled[first : last + 1]) + left for first, last, left, _ in extents)
        x = max(at_least, max(clear) + _APART)
        for first, last, _, right in sorted(extents, key=lambda extent: extent.right):
            self.filled[first : last + 1] = [x + right + _APART] * (last + 1 - first)
        return x


class Packing:
    """The x of each step's centre and each arrow's vertical part, and each lane's two edges."""

    def __init__(self, grid: Grid, faces: list[Face], labels: list[Face]) -> None:
        self.grid, self.faces, self.labels = grid, faces, labels
        self.steps, self.arrows = [0] * len(faces), [0] * len(labels)
        rows = max(grid.rows, default=0) + 1
        self._right: dict[int, _Skyline] = defaultdict(lambda: _Skyline(rows))
        self._left: dict[int, _Skyline] = defaultdict(lambda: _Skyline(rows))
        self._arrow_lanes: dict[int, int] = {}
        self._place_loops(self._place_strands())
        self.lanes: dict[int, tuple[int, int]] = {}
        self.width = 0
        self._line_up_lanes()

    def label_row(self, number: int) -> int:
        """The one next to its source."""
        source, target = self._ends(number)
        return source + (target > source) - (target < source)

    def _ends(self, number: int) -> tuple[int, int]:
        arrow = self.grid.chart.arrows[number]
        return self.grid.rows[arrow.source], self.grid.rows[arrow.target]

    def _arrow_extents(self, number: int) -> list[_Extent]:
        # It claims its ends' rows too, so that it cannot run into another step's line.
        first, last = sorted(self._ends(number))
        row, half = self.label_row(number), self.labels[number].width // 2
        return [_Extent(first, last, HANDLE // 2, HANDLE // 2), _Extent(row, row, half, half)]

    def _place_strands(self) -> set[int]:
        """Returns the steps of each lane's first column."""
        grid, leftmost = self.grid, set()
        for strand in grid.strands:
            extents = [extent for way in strand.arrows for extent in self._arrow_extents(way)]
            for step in strand.steps:
                face, row = self.faces[step], grid.rows[step]
                extents.append(_Extent(row, row, face.width // 2, face.width // 2 + face.beside))
            at_least = CARD_WIDTH // 2 + _APART if grid.chart.lanes else 0
            if strand.parent is not None and grid.lanes[strand.parent] == strand.lane:
                at_least = self.steps[strand.parent]
            skyline = self._right[strand.lane]
            leftmost |= {step for step in strand.steps if not skyline.filled[grid.rows[step]]}
            x = skyline.place(extents, at_least)
            for step in strand.steps:
                self.steps[step] = x
            for way in strand.arrows:
                self.arrows[way], self._arrow_lanes[way] = x, strand.lane
        return leftmost

    def _place_loops(self, leftmost: set[int]) -> None:
        """Short loops go inside long ones, and on the side that is nearer to their source."""
        grid = self.grid
        for way in sorted(grid.loops, key=lambda each: self._ends(each)[0] - self._ends(each)[1]):
            arrow = grid.chart.arrows[way]
            lane = self._arrow_lanes[way] = grid.lanes[arrow.source]
            extents = self._arrow_extents(way)
            if arrow.source in leftmost and grid.lanes[arrow.target] <= lane:
                self.arrows[way] = -self._left[lane].place(extents)
            else:
                self.arrows[way] = self._right[lane].place(extents)

    def _line_up_lanes(self) -> None:
        shifts = {}
        for lane in sorted({*self._right, *range(len(self.grid.chart.lanes))}):
            shifts[lane] = self.width + _MARGIN + max(self._left[lane].filled)
            right = shifts[lane] + (max(self._right[lane].filled) or CARD_WIDTH // 2) + _MARGIN
            self.lanes[lane], self.width = (self.width, right), right
        self.steps = [x + shifts[lane] for x, lane in zip(self.steps, self.grid.lanes, strict=True)]
        self.arrows = [x + shifts[self._arrow_lanes[way]] for way, x in enumerate(self.arrows)]
