import pytest

from bpm.kernel import engine
from bpm.kernel.errors import Invalid
from tests.flows import activity, approval, assign, back, edge, flow, gateway, human
from tests.memory import Case

FORK = gateway(splitMode="AND_SPLIT")
CHOICE = gateway(splitMode="XOR_SPLIT")
SOME = gateway(splitMode="OR_SPLIT")
PEOPLE = {"b": human("bob"), "c": human("carol"), "d": human("dan"), "e": human("eve")}


def test_a_sequence_starts_its_targets_one_after_another():
    case = Case(flow("start>b>d>end", "start>c>d", **PEOPLE))
    for entry in ("bob:b", "carol:c", "dan:d"):
        assert case.inboxes() == [entry]
        case.do(entry)
    assert case.status == "COMPLETED"


def test_a_sequence_goes_on_while_its_target_waits_at_a_join():
    case = Case(flow("start>d>end", "start>c>d", **PEOPLE))
    assert case.inboxes() == ["carol:c"]
    case.do("carol:c")
    assert case.inboxes() == ["dan:d"]


def test_a_lower_priority_is_tried_first():
    routes = edge("pick", "b", "x > 0", priority=2), edge("pick", "c", "x > 0", priority=1)
    case = Case(flow("start>pick", *routes, "b>end", "c>end", pick=CHOICE, **PEOPLE), x=1)
    assert case.inboxes() == ["carol:c"]


@pytest.mark.parametrize(
    ("split", "x", "expected"),
    [
        (SOME, 0, ["bob:b", "dan:d"]),
        (SOME, 1, ["bob:b", "carol:c"]),
        (CHOICE, 0, ["bob:b"]),
        (CHOICE, 1, ["carol:c"]),
    ],
)
def test_when_the_default_is_taken(split, x, expected):
    routes = edge("pick", "d", default=True), edge("pick", "c", "x > 0"), "pick>b"
    ends = "b>end", "c>end", "d>end"
    assert Case(flow("start>pick", *routes, *ends, pick=split, **PEOPLE), x=x).inboxes() == expected


def test_the_default_join_waits_only_for_the_branches_taken():
    routes = edge("pick", "b", "x > 0"), edge("pick", "c", "x > 1"), edge("pick", "e", "x > 2")
    case = Case(flow("start>pick", *routes, "b>d", "c>d", "e>d>end", pick=SOME, **PEOPLE), x=2)
    case.do("bob:b")
    assert case.inboxes() == ["carol:c"]
    case.do("carol:c")
    assert case.inboxes() == ["dan:d"]


def test_a_join_starts_when_the_other_branch_leaves():
    case = Case(flow("start>fork>d>end", "fork>c>d", "c>end2", fork=FORK, **PEOPLE))
    with pytest.raises(Invalid, match="Choose where it goes next: d, end2"):
        case.do("carol:c")
    case.do("carol:c", route="end2")
    assert case.inboxes() == ["dan:d"]


def test_an_xor_join_runs_for_each_arrival():
    merge = {**assign(n="n + 1"), "joinMode": "XOR_JOIN"}
    case = Case(flow("start>fork>x>add>end", "fork>y>add", fork=FORK, add=merge), n=0)
    assert (case.status, case.variables) == ("COMPLETED", {"n": 2})


def test_a_quorum_cancels_what_could_still_arrive():
    paths = "start>fork>b>q>end", "fork>c>q", "fork>e>q", "fork>d>end"
    case = Case(flow(*paths, fork=FORK, q=human("fay", quorum=2), **PEOPLE))
    case.do("bob:b")
    case.do("eve:e")
    assert (case.inboxes(), case.statuses("c")) == (["dan:d", "fay:q"], ["CANCELLED"])


def test_a_quorum_that_cannot_be_reached_escalates():
    paths = "start>fork>b>q>end", "fork>c>q", "c>end2"
    case = Case(flow(*paths, fork=FORK, q=gateway(quorum=2), **PEOPLE))
    case.do("bob:b")
    case.do("carol:c", route="end2")
    assert case.escalations() == [("q", "JOIN_STUCK")]


def test_a_terminating_end_cancels_the_rest():
    stop = activity("END", terminate=True, outcome="withdrawn")
    case = Case(flow("start>fork>b>stop", "fork>c>end", fork=FORK, stop=stop, **PEOPLE))
    case.do("bob:b")
    assert (case.status, case.outcome, case.statuses("c")) == (
        "COMPLETED",
        "withdrawn",
        ["CANCELLED"],
    )


def two_approvals(*paths, **more):
    steps = {"fork": FORK, "a": approval("bob"), "b": approval("carol"), "fix": human("ann")}
    return flow("start>fork>a>pay>end", "fork>b>pay", *paths, **steps | more)


@pytest.mark.parametrize("way_out", [[], [edge("a", "end", trigger="reject")]])
@pytest.mark.parametrize("carol_first", [True, False])
def test_one_rejection_stops_the_payment(way_out, carol_first):
    case = Case(two_approvals(*way_out))
    if carol_first:
        case.approve("carol:b")
    case.reject("bob:a")
    assert (case.status, case.outcome, case.statuses("pay")) == ("COMPLETED", "rejected", [])


@pytest.mark.parametrize(("target", "asked_again"), [("a", []), ("fork", ["carol:b"])])
def test_rework_holds_the_join(target, asked_again):
    case = Case(two_approvals(edge("a", "fix", trigger="reject"), back("fix", target)))
    case.approve("carol:b")
    case.reject("bob:a")
    assert case.inboxes() == ["ann:fix"]
    case.do("ann:fix")
    assert case.inboxes() == ["bob:a", *asked_again]
    for entry in case.inboxes():
        case.approve(entry)
    assert (case.outcome, case.statuses("pay")) == ("approved", ["COMPLETED"])


def test_abandoned_rework_does_not_pay_until_the_approval_is_given():
    rework = edge("a", "fix", trigger="reject"), back("fix", "a", "again")
    case = Case(two_approvals(*rework, edge("fix", "end2", default=True)), again=False)
    case.approve("carol:b")
    case.reject("bob:a")
    case.do("ann:fix")
    assert case.escalations() == [("pay", "JOIN_STUCK")]
    assert "SEND" not in case.offered("root:pay")
    case.do("root:pay", "INTERVENE_EXCEPTION")
    case.approve("bob:a")
    assert (case.outcome, case.statuses("pay")[-1]) == ("approved", "COMPLETED")


def test_an_approval_that_timed_out_does_not_pay():
    late = edge("a", "end2", trigger="timeout")
    case = Case(two_approvals(late, a=approval("bob", timeout="P1D")))
    case.approve("carol:b")
    case.wait(days=1)
    assert case.escalations() == [("pay", "JOIN_STUCK")]


def test_work_beyond_the_step_budget_goes_on_in_a_job(monkeypatch):
    monkeypatch.setattr(engine, "STEP_BUDGET", 3)
    steps = {f"s{i}": assign(n="n + 1") for i in range(10)}
    case = Case(flow(">".join(["start", *steps, "end"]), **steps), n=0)
    assert (case.status, case.variables) == ("RUNNING", {"n": 2})
    for _ in range(3):
        case.wait(seconds=0)
    assert (case.status, case.variables, case.jobs) == ("COMPLETED", {"n": 10}, {})
