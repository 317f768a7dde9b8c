"""Whatever the graph, nothing in its picture covers anything else."""

from itertools import combinations, pairwise
from random import Random

import pytest

from bpm.diagrams.chart import read_chart
from bpm.diagrams.figures import HANDLE, Box
from bpm.diagrams.layout import lay_out
from tests.diagrams.samples import countersign, nested, split
from tests.flows import activity, back, edge, flow, gateway, human
from tests.random_processes import Designer

NAMES = ["", "", "Pay", "审批" * 30, "W" * 70, "Ask the head of the department"]


def process(random):
    document = Designer(random).part("", 12)
    return with_lanes(document, random)


def wreck(random):
    """Cycles, loops on one step, repeated ids and transitions from and to nowhere."""
    ids = "abcdefghi"
    kinds = [gateway(), human("ann"), activity("START"), activity("END"), activity("?")]
    activities = [
        {"activityId": random.choice(ids), "name": random.choice(NAMES), **random.choice(kinds)}
        for _ in range(random.randint(0, 9))
    ]
    transitions = [
        random.choice([edge, edge, back])(*random.choices(ids, k=2), random.choice(NAMES))
        for _ in range(random.randint(0, 14))
    ]
    return with_lanes({"activities": activities, "transitions": transitions}, random)


def with_lanes(document, random):
    lanes = ["x", "y", "z"][: random.randint(0, 3)]
    for step in document["activities"]:
        step["swimLaneId"] = random.choice([*lanes, None])
    return document | {"swimLanes": [{"swimLaneId": lane} for lane in lanes]}


def overlap(a, b):
    return a.x < b.right and b.x < a.right and a.y < b.bottom and b.y < a.bottom


def holds(box, x, y):
    return box.x <= x <= box.right and box.y <= y <= box.bottom


def stretches(line):
    for (x1, y1), (x2, y2) in pairwise(line.points):
        assert x1 == x2 or y1 == y2
        yield Box(min(x1, x2), min(y1, y2), abs(x2 - x1), abs(y2 - y1))


def check(layout):
    solids = [(None, node.box) for node in layout.nodes]
    solids += [
        (None, node.box._replace(x=node.box.right, width=node.face.beside))
        for node in layout.nodes
        if node.face.beside
    ]
    for line in layout.edges:
        x, y = line.handle
        solids.append((line, Box(x - HANDLE // 2, y - HANDLE // 2, HANDLE, HANDLE)))
        solids += [(line, line.label)] if line.lines else []
    for (_, a), (_, b) in combinations(solids, 2):
        assert not overlap(a, b)
    page = Box(0, 0, layout.width, layout.height)
    assert all(holds(page, b.x, b.y) and holds(page, b.right, b.bottom) for _, b in solids)
    for line in layout.edges:
        assert holds(layout.nodes[line.arrow.source].box, *line.points[0])
        assert holds(layout.nodes[line.arrow.target].box, *line.points[-1])
        assert any(holds(stretch, *line.handle) for stretch in stretches(line))
        for stretch in stretches(line):
            assert not any(overlap(stretch, box) for owner, box in solids if owner is not line)
    columns = {column.id: column.box for column in layout.columns}
    for node in layout.nodes:
        if columns and node.step.lane is not None:
            column = columns[layout.chart.lanes[node.step.lane][0]]
            assert column.x < node.box.x < node.box.right < column.right
        if inside := node.face.inside:
            assert holds(node.box, *node.origin)
            assert node.origin[0] + inside.width <= node.box.right
            check(inside)


@pytest.mark.parametrize("make", [process, wreck])
def test_nothing_overlaps_in_random_graphs(make):
    for seed in range(150):
        check(lay_out(read_chart(make(Random(seed)))))


@pytest.mark.parametrize("document", [countersign(), nested(), split(20)])
def test_nothing_overlaps_in_real_processes(document):
    check(lay_out(read_chart(document)))


def test_the_main_route_runs_straight_down_and_rework_goes_round_it():
    rejection = edge("b", "end2", trigger="reject")
    layout = lay_out(read_chart(flow("start>a", rejection, "a>b>end", back("b", "a"))))
    centres = {node.step.id: node.box.centre for node in layout.nodes}
    route = [centres[name] for name in ("start", "a", "b", "end")]
    assert all(x1 == x2 and y1 < y2 for (x1, y1), (x2, y2) in pairwise(route))
    assert layout.edges[-1].handle[0] < centres["a"][0] < centres["end2"][0]


def test_a_person_with_no_lane_is_not_shown_in_another_teams():
    document = flow("start>a>b>end", a=human("ann") | {"swimLaneId": "x"}, b=human("bob"))
    layout = lay_out(read_chart(document | {"swimLanes": [{"swimLaneId": "x", "name": "Legal"}]}))
    lanes = {
        node.step.id: column.name
        for node in layout.nodes
        for column in layout.columns
        if holds(column.box, *node.box.centre)
    }
    assert (lanes["a"], lanes["b"]) == ("Legal", "")


def test_the_same_content_is_laid_out_once():
    assert lay_out(read_chart(countersign())) is lay_out(read_chart(countersign()))
