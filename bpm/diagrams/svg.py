"""Draws a layout. Its looks are all in `static/css/diagram.css`."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from django.contrib.staticfiles import finders
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from bpm.diagrams import shapes
from bpm.diagrams.chart import Step, read_chart
from bpm.diagrams.drafts import Fields
from bpm.diagrams.figures import (
    HANDLE,
    INDENT,
    LANE_HEADER,
    NAME_LINE,
    NAME_SIZE,
    PADDING,
    SMALL_LINE,
    SMALL_SIZE,
    Box,
    Column,
    Edge,
    Layout,
    Node,
    Point,
    text_height,
)
from bpm.diagrams.layout import lay_out
from bpm.diagrams.marks import SIGNS, Mark, Marks, State
from bpm.diagrams.shapes import element
from bpm.diagrams.text import plain, width, wrap

_UNMARKED = Mark()
_TRAVELLED = {State.DONE, State.ON_PATH}
"""A heavier line says these, with no icon."""


def draw(document: Fields, marks: Marks | None = None, *, editable: bool = False) -> SafeString:
    """For a page that links the style sheet."""
    return SafeString(_Drawing(marks or Marks(), editable).picture(document))


def draw_file(document: Fields) -> str:
    """In the light colours, spelled out: few programs but browsers know CSS variables."""
    sheet = Path(str(finders.find("css/diagram.css"))).read_text(encoding="utf-8")
    colours = dict(re.findall(r"(--[\w-]+): light-dark\((#\w+)", sheet))
    rules = sheet.partition("/* The picture */")[2].partition("/* Marks */")[0]
    style = element("style", {}, re.sub(r"var\((--[\w-]+)\)", lambda use: colours[use[1]], rules))
    return _Drawing(Marks(), editable=False).picture(document, style)


@dataclass(frozen=True, slots=True)
class _Drawing:
    marks: Marks
    editable: bool

    def picture(self, document: Fields, style: str = "") -> str:
        layout = lay_out(read_chart(document))
        process = plain(document.get("name") or document.get("processDefId"))
        name = _("Diagram of %(process)s") % {"process": process} if process else _("Diagram")
        box = Box(0, 0, layout.width, layout.height)
        attributes: dict[str, object] = {
            "xmlns": "http://www.w3.org/2000/svg",
            "class": "diagram dg-editable" if self.editable else "diagram",
            "viewBox": "{} {} {} {}".format(*box),
            "width": box.width,
            "height": box.height,
            "role": "group",
            "aria-label": name,
        }
        ground = shapes.rectangle("dg-ground", box, 8)
        columns = map(_column, layout.columns)
        return element("svg", attributes, style, ground, *columns, self._graph(layout))

    def _graph(self, layout: Layout) -> str:
        edges = [(self._mark_of(edge, layout), edge) for edge in layout.edges]
        # Arrows share stretches, where a marked one must lie on top.
        edges.sort(key=lambda pair: pair[0] != _UNMARKED)
        nodes = sorted(layout.nodes, key=lambda node: (node.box.centre[1], node.box.x))
        drawn = [self._edge(edge, mark, layout) for mark, edge in edges]
        return "".join([*drawn, *map(self._node, nodes)])

    def _mark_of(self, edge: Edge, layout: Layout) -> Mark:
        arrow, steps, marks = edge.arrow, layout.chart.steps, self.marks.transitions
        ends = (steps[arrow.source].id, steps[arrow.target].id)
        return marks.get(arrow.place) or marks.get(ends, _UNMARKED)

    def _node(self, node: Node) -> str:
        step, box = node.step, node.box
        mark = self.marks.activities.get(step.id, _UNMARKED)
        data: dict[str, object] = {}
        if self.editable and step.place:
            data = {"data-activity": step.id, "data-place": step.place}
            data |= {"role": "button", "tabindex": 0}
        inset = 0 if step.shape == "gateway" else 4
        content = _figure(node) + _sign(mark, (box.x + inset, box.y + inset // 2))
        content += _badge(mark, (box.right - inset, box.y), before=step.shape != "gateway")
        drawn = self._marked(
            f"dg-step dg-{step.shape}", [_name(step), step.detail], mark, data, content
        )
        if node.face.inside:
            # Beside the subprocess and not in it, so that they share no marks or clicks.
            drawn += shapes.moved("dg-inside", node.origin, self._graph(node.face.inside))
        return drawn

    def _edge(self, edge: Edge, mark: Mark, layout: Layout) -> str:
        arrow, (x, y) = edge.arrow, edge.handle
        source, target = layout.chart.steps[arrow.source], layout.chart.steps[arrow.target]
        route = f"{_name(source)} → {_name(target)}"
        content = shapes.line("dg-line", edge.points) + shapes.arrowhead(edge.points)
        if edge.lines:
            content += shapes.rectangle("dg-label", edge.label, 6)
            content += shapes.lines("dg-when", edge.lines, x, edge.label.y + 2, SMALL_LINE)
        data: dict[str, object] = {}
        if self.editable:
            data = {"data-transition": arrow.place, "data-graph": layout.chart.id}
            data |= {"data-source": source.id, "data-target": target.id, "tabindex": 0}
            content = shapes.line("dg-reach", edge.points) + content + _handle(edge, route)
        if mark.state not in _TRAVELLED:
            content += _sign(mark, (x - HANDLE * self.editable, y))
        content += _badge(mark, (x + HANDLE, y), before=False)
        kind = "dg-arrow dg-backward" if arrow.backward else "dg-arrow"
        return self._marked(kind, [route, arrow.name, arrow.when], mark, data, content)

    def _marked(
        self, kind: str, words: list[str], mark: Mark, data: dict[str, object], content: str
    ) -> str:
        if mark.state:
            kind, words = f"{kind} is-{mark.state}", [*words, str(SIGNS[mark.state][1])]
        if mark.heat:
            heat = _("Level %(level)d of 5") % {"level": mark.heat}
            kind, words = f"{kind} heat-{mark.heat}", [*words, heat]
        said = " · ".join(filter(None, [*words, plain(mark.badge), plain(mark.note)]))
        is_link = mark.link and urlsplit(mark.link).scheme in {"", "http", "https"}
        attributes = {"class": kind, "href": mark.link if is_link else None, **data}
        return element("a" if is_link else "g", attributes, shapes.title(said), content)


def _name(step: Step) -> str:
    return step.name or plain(step.id)


def _column(column: Column) -> str:
    box = column.box
    name = wrap(column.name, box.width - 2 * PADDING, NAME_SIZE, 1)
    return element(
        "g",
        {"class": "dg-lane"},
        shapes.rectangle("dg-column", box, 0),
        shapes.rectangle("dg-header", box._replace(height=LANE_HEADER), 0),
        element(
            "g",
            {},
            shapes.title(column.name),
            shapes.lines("dg-name", name, box.centre[0], 8, NAME_LINE),
        ),
    )


def _figure(node: Node) -> str:
    step, box, face = node.step, node.box, node.face
    height = text_height(face.name, face.detail)
    if step.shape == "gateway":
        name = shapes.lines(
            "dg-detail", face.detail, box.right + 6, box.centre[1] - height // 2, SMALL_LINE
        )
        return shapes.diamond("dg-shape", box) + shapes.icon(step.icon, box.centre, 16) + name
    x, top = box.x + INDENT, box.y + PADDING
    return (
        shapes.rectangle("dg-shape", box, 18 if step.shape in {"start", "end"} else 8)
        + shapes.icon(step.icon, (box.x + INDENT // 2 + 1, top + height // 2), 16)
        + shapes.lines("dg-name", face.name, x, top, NAME_LINE)
        + shapes.lines("dg-detail", face.detail, x, top + len(face.name) * NAME_LINE, SMALL_LINE)
    )


def _handle(edge: Edge, route: str) -> str:
    return element(
        "g",
        {"class": "dg-handle", "data-insert": edge.arrow.place, "role": "button", "tabindex": 0},
        shapes.title(_("Insert a step: %(route)s") % {"route": route}),
        shapes.disc("dg-disc", edge.handle, HANDLE // 2 - 1),
        shapes.icon("plus", edge.handle, 12),
    )


def _sign(mark: Mark, centre: Point) -> str:
    """A state's icon, or else the level of heat."""
    if mark.state:
        symbol = shapes.icon(SIGNS[mark.state][0], centre, 12)
    elif mark.heat:
        symbol = shapes.lines("dg-count", [str(mark.heat)], centre[0], centre[1] - 6, SMALL_LINE)
    else:
        return ""
    return element("g", {"class": "dg-sign"}, shapes.disc("dg-disc", centre, 9), symbol)


def _badge(mark: Mark, at: Point, *, before: bool) -> str:
    """It ends at that point, or else starts just short of it."""
    if not (text := wrap(plain(mark.badge), 76, SMALL_SIZE, 1)):
        return ""
    across = width(text[0], SMALL_SIZE) + PADDING
    box = Box(at[0] - (across if before else PADDING), at[1] - 9, across, SMALL_LINE + 2)
    words = shapes.lines("dg-count", text, box.centre[0], box.y + 2, SMALL_LINE)
    return element("g", {"class": "dg-sign"}, shapes.rectangle("dg-disc", box, 8), words)
