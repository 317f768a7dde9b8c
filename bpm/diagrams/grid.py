"""Gives each step a row and a lane, and finds the runs that are drawn straight down.

Steps take the even rows; the odd rows between them hold the arrows' labels. The order of the
document decides left and right, so an edit moves little of the picture.
"""

from dataclasses import dataclass, field

from bpm.diagrams.chart import Chart

NO_LANE = -1


@dataclass(slots=True)
class Strand:
    """Steps and arrows, by number, that share one vertical line."""

    lane: int
    parent: int | None
    """The step that it branches from."""
    steps: list[int] = field(default_factory=list)
    arrows: list[int] = field(default_factory=list)


class Grid:
    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        steps, arrows = chart.steps, chart.arrows
        self.ways_out: list[list[int]] = [[] for _ in steps]
        for number in sorted(range(len(arrows)), key=lambda each: arrows[each].exceptional):
            if not arrows[number].backward:
                self.ways_out[arrows[number].source].append(number)
        self.walk: list[tuple[int | None, int, bool]] = []
        """Depth first: an arrow (none for a root), its target, and whether that is new."""
        self.rows = self._rows(self._explore())
        self.lanes = self._lanes()
        self.loops = [n for n, a in enumerate(arrows) if self.rows[a.target] <= self.rows[a.source]]
        self.strands = self._strands()

    def _explore(self) -> list[int]:
        """The steps, each before all that it leads to, unless by closing a cycle."""
        steps, arrows = self.chart.steps, self.chart.arrows
        entered = {arrow.target for arrow in arrows if not arrow.backward}
        roots = sorted(range(len(steps)), key=lambda n: (steps[n].shape != "start", n in entered))
        seen: set[int] = set()
        finished = []
        for root in roots:
            if root in seen:
                continue
            seen.add(root)
            self.walk.append((None, root, True))
            stack = [(root, iter(self.ways_out[root]))]
            while stack:
                if (way := next(stack[-1][1], None)) is None:
                    finished.append(stack.pop()[0])
                    continue
                target = arrows[way].target
                self.walk.append((way, target, target not in seen))
                if target not in seen:
                    seen.add(target)
                    stack.append((target, iter(self.ways_out[target])))
        return finished[::-1]

    def _rows(self, order: list[int]) -> list[int]:
        rows, settled = [0] * len(order), set()
        for step in order:
            settled.add(step)
            for way in self.ways_out[step]:
                if (target := self.chart.arrows[way].target) not in settled:
                    rows[target] = max(rows[target], rows[step] + 2)
        return rows

    def _lanes(self) -> list[int]:
        """A step with no lane stays by its neighbour, unless that would misname who does it."""
        steps, arrows = self.chart.steps, self.chart.arrows
        if not self.chart.lanes:
            return [NO_LANE] * len(steps)
        lanes = [NO_LANE if s.lane is None and s.shape == "human" else s.lane for s in steps]
        placed = [0] * len(steps)
        found = [(way, step) for way, step, is_new in self.walk if is_new]
        ahead = 0
        for _, step in reversed(found):
            placed[step] = ahead = ahead if (own := lanes[step]) is None else own
        for way, step in found:
            if way is not None and lanes[step] is None:
                placed[step] = placed[arrows[way].source]
        return placed

    def _strands(self) -> list[Strand]:
        arrows, loops = self.chart.arrows, set(self.loops)
        downward = [(n, a.target, False) for n, a in enumerate(arrows) if a.backward]
        strands: list[Strand] = []
        tip = None
        for way, target, is_new in self.walk + downward:
            if way in loops:
                continue
            source = None if way is None else arrows[way].source
            lane = self.lanes[target]
            if way is not None and source is not None:
                if source != tip or (len(self.ways_out[source]) > 1 and lane != self.lanes[source]):
                    strands.append(Strand(lane if is_new else self.lanes[source], source))
                strands[-1].arrows.append(way)
            tip = target if is_new else None
            if is_new:
                if way is None or strands[-1].lane != lane:
                    strands.append(Strand(lane, source))
                strands[-1].steps.append(target)
        return strands
