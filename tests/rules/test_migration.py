from collections import Counter
from contextlib import suppress
from random import Random

import pytest

from bpm.kernel.document import Definition
from bpm.kernel.errors import Conflict, Invalid
from bpm.kernel.graph import Graph
from bpm.kernel.reading import as_document
from bpm.kernel.validation import validate
from bpm.kernel.values import dumps, loads
from bpm.kernel.vocabulary import ENDED
from tests.flows import approval, assign, edge, flow, gateway, human, on_event, timer
from tests.kernel.test_properties import GRAPHS, leaves_nothing_behind, never_hangs
from tests.memory import Case
from tests.random_processes import FLAGS, Designer, play

FORK = gateway(splitMode="AND_SPLIT")
JOIN = human("dan", joinMode="AND_JOIN", operations=["RETURN"])
FINANCE = {"role": "finance"}
PEOPLE = {"fork": FORK, "b": human("bob"), "c": human("carol"), "d": JOIN}


def test_arrivals_signatures_and_timers_survive():
    def version(sign, *more):
        steps = {sign: approval(assignee=FINANCE, signing={"quorum": 2}), "nap": timer("PT1H")}
        paths = (f"start>fork>{sign}>d", "fork>b>d", "fork>nap", on_event("nap", "d"))
        return flow(*more, *paths, **PEOPLE, **steps)

    case = Case(version("a", "d>end"))
    case.do("bob:b")
    case.approve("dan:a")
    case.migrate(version("a2", "d>c>end"), a="a2")
    case.approve("eve:a2")
    case.wait(hours=1)
    case.do("dan:d")
    assert case.inboxes() == ["carol:c"]


def test_going_back_passes_over_a_step_that_has_been_removed():
    case = Case(flow("start>b>c>d>end", **PEOPLE))
    case.do("bob:b")
    case.do("carol:c")
    case.migrate(flow("start>b>d>end", **PEOPLE))
    case.do("dan:d", "RETURN")
    assert case.inboxes() == ["bob:b"]
    case.do("bob:b")
    assert case.inboxes() == ["dan:d"]


def test_a_stuck_instance_is_mended_by_a_new_version():
    case = Case(flow("start>sum>end", sum=assign(total="amonut")), amount=5)
    case.migrate(flow("start>sum>end", sum=assign(total="amount")))
    case.do("root:sum", "INTERVENE_EXCEPTION")
    assert (case.status, case.variables["total"]) == ("COMPLETED", 5)


def test_the_new_version_can_read_earlier_outputs():
    case = Case(flow("start>sum>b>end", sum=assign(total="2"), **PEOPLE))
    again = assign(double="steps.sum.total * 2")
    case.migrate(flow("start>sum>b>again>end", sum=assign(total="2"), again=again, **PEOPLE))
    case.do("bob:b")
    assert case.variables["double"] == 4


def test_an_unsigned_step_is_dealt_anew_when_its_signing_changes():
    case = Case(flow("start>a>end", a=approval(assignee=FINANCE)))
    case.migrate(flow("start>a>end", a=approval(assignee=FINANCE, signing="all")))
    case.approve("dan:a")
    assert case.inboxes() == ["eve:a", "fay:a"]
    with pytest.raises(Conflict, match="partly signed"):
        case.migrate(flow("start>a>end", a=approval(assignee=FINANCE)))


NEEDS_A_CODE = {"variables": {"type": "object", "required": ["code"]}}
REFUSED = {
    "has no place": flow("start>fork>b>d>end", "fork>c2>d", **PEOPLE),
    "another kind": flow("start>fork>b>d>end", "fork>c>d", **PEOPLE | {"c": approval("carol")}),
    "on the way from": flow("start>fork>b>x>d>end", "fork>c>d", **PEOPLE),
    "already gone past": flow("start>fork>b>d>end", "fork>c>d", "fork>x>d", **PEOPLE),
    "does not fit": flow("start>fork>b>d>end", "fork>c>d", **PEOPLE) | NEEDS_A_CODE,
}


@pytest.mark.parametrize("reason", REFUSED)
def test_what_cannot_be_moved_whole_is_refused(reason):
    case = Case(flow("start>fork>b>d>end", "fork>c>d", **PEOPLE))
    case.do("bob:b")
    with pytest.raises(Conflict, match=reason):
        case.migrate(REFUSED[reason])
    case.do("carol:c")
    assert case.inboxes() == ["dan:d"]


def test_a_new_four_eyes_rule_holds_for_open_tasks():
    first = approval(assignee=FINANCE)
    case = Case(flow("start>a>b>end", a=first, b=first))
    case.approve("dan:a")
    case.migrate(flow("start>a>b>end", a=first, b=approval(assignee=FINANCE, distinctFrom=["a"])))
    assert case.inboxes() == ["eve:b", "fay:b"]


def edited(graph, random):
    """With its transitions in another order, one step renamed, and one step inserted."""
    victim = random.choice([name for name in graph.nodes if "_" not in name and name[0] == "n"])
    text = dumps(as_document(graph.definition)).replace(f'"{victim}"'.encode(), b'"other"')
    document = loads(text)
    random.shuffle(transitions := document["transitions"])
    split = random.choice([t for t in transitions if "transitionType" not in t])
    transitions.append(edge("new", split["targetId"]))
    split["targetId"] = "new"
    document["activities"].append({"activityId": "new", **human("bob")})
    with suppress(Invalid):
        return Graph(validate(document, None, lambda _: None)), {victim: "other"}
    return Graph(Definition.model_validate(loads(text))), {victim: "other"}


def test_random_instances_finish_after_random_migrations():
    results = Counter()
    for seed in range(GRAPHS // 2):
        random = Random(seed)
        case = Case(Designer(random).graph(), **{flag: random.random() < 0.5 for flag in FLAGS})
        version, mapping = edited(case.graph, random)
        turns = iter(range(random.randint(0, 6), -1000, -1))

        def check(case, version=version, mapping=mapping, turns=turns, random=random):
            never_hangs(case)
            leaves_nothing_behind(case)
            if next(turns) == 0 and case.status not in ENDED:
                try:
                    case.migrate(version, **mapping if random.random() < 0.5 else {})
                    results["moved"] += 1
                except Conflict:
                    results["refused"] += 1

        try:
            play(case, random, check)
            assert case.status in ENDED or case.escalations()
        except Exception as failure:
            failure.add_note(f"seed {seed}")
            raise
    assert results["moved"] > results["refused"] > 0
