import pytest

from bpm.kernel.errors import Conflict, Forbidden, Invalid
from tests.flows import activity, approval, assign, back, edge, flow, gateway, graph, human, service
from tests.memory import Case

FORK = gateway(splitMode="AND_SPLIT")
WITHDRAWS = human("eve", operations=["WITHDRAW"], form={"edit": ["amount"]})
SKIPS = approval("eve", operations=["SPECIAL_SEND"])
PEOPLE = {"b": human("bob"), "c": human("carol"), "d": human("dan")}


def test_withdrawing_undoes_the_inline_steps_and_keeps_what_was_typed():
    tally = assign(spent="spent + amount", tax="amount / 10")
    case = Case(flow("start>a>tally>b>end", a=WITHDRAWS, tally=tally, **PEOPLE), spent=5)
    case.do("eve:a", variables={"amount": 100})
    case.do("eve:a", "WITHDRAW")
    assert (case.inboxes(), case.statuses("b")) == (["eve:a"], ["WITHDRAWN"])
    assert case.variables == {"spent": 5, "amount": 100}
    case.do("eve:a")
    assert case.variables["spent"] == 105


def test_withdrawing_keeps_what_a_parallel_branch_wrote_since():
    editor = human("carol", form={"edit": ["note"]})
    steps = {"a": WITHDRAWS, "fork": FORK, "set": assign(note="1"), "b": human("bob"), "c": editor}
    case = Case(flow("start>fork>a>set>b>end", "fork>c>end", **steps), note=0)
    case.do("eve:a")
    case.do("carol:c", variables={"note": 2})
    case.do("eve:a", "WITHDRAW")
    assert case.variables == {"note": 2}


def test_one_signature_on_the_next_step_makes_it_final():
    case = Case(flow("start>a>b>end", a=WITHDRAWS, b=approval("bob", "dan", signing="all")))
    case.do("eve:a")
    case.approve("bob:b")
    with pytest.raises(Conflict, match="too late"):
        case.do("eve:a", "WITHDRAW")


def test_work_can_be_withdrawn_until_a_worker_takes_it():
    case = Case(flow("start>a>pay>b>end", a=WITHDRAWS, pay=service("https://x.example"), **PEOPLE))
    case.do("eve:a")
    case.do("eve:a", "WITHDRAW")
    assert not case.work_jobs()
    case.do("eve:a")
    case.work_jobs()[0].claims = 1
    with pytest.raises(Conflict, match="already begun"):
        case.do("eve:a", "WITHDRAW")
    case.work("pay")
    assert "WITHDRAW" not in case.offered("eve:a")


def test_work_after_a_subprocess_holds_the_last_task_inside_it():
    inner = graph("in>a>end1", a=WITHDRAWS, **{"in": activity("START")})
    steps = {"sub": activity("SUBPROCESS", **inner), "pay": service("https://x.example")}
    case = Case(flow("start>sub>pay>end", **steps))
    case.do("eve:a")
    case.work_jobs()[0].claims = 1
    with pytest.raises(Conflict, match="already begun"):
        case.do("eve:a", "WITHDRAW")


def test_only_the_sender_withdraws():
    case = Case(flow("start>a>b>end", a=WITHDRAWS, **PEOPLE))
    case.do("eve:a")
    with pytest.raises(Forbidden):
        case.do("eve:a", "WITHDRAW", by="root")


def test_skipping_ahead_approves_and_marks_every_path_between():
    paths = ("start>a>fork>b>d>end", "fork>c>d")
    case = Case(flow(*paths, a=SKIPS, fork=FORK, **PEOPLE))
    case.do("eve:a", "SPECIAL_SEND", target="d")
    assert case.inboxes() == ["dan:d"]
    assert [case.statuses(name) for name in ("fork", "b", "c")] == [["SKIPPED"]] * 3
    case.do("dan:d")
    assert case.outcome == "approved"


def test_a_mandatory_step_on_another_branch_cannot_be_left_behind():
    steps = PEOPLE | {"a": SKIPS, "fork": FORK, "c": human("carol", mandatory=True)}
    case = Case(flow("start>a>fork>b>d>end", "fork>c>d", **steps))
    for target in ("b", "d", "end"):
        with pytest.raises(Invalid, match="only to: fork, c"):
            case.do("eve:a", "SPECIAL_SEND", target=target)


def test_nothing_is_skipped_that_other_work_can_reach():
    case = Case(flow("start>fork>a>b>d>end", "fork>c>d", a=SKIPS, fork=FORK, **PEOPLE))
    with pytest.raises(Invalid, match=r"only to: b\."):
        case.do("eve:a", "SPECIAL_SEND", target="d")
    case.do("carol:c")
    with pytest.raises(Invalid, match=r"only to: b\."):
        case.do("eve:a", "SPECIAL_SEND", target="end")


def test_nor_what_other_work_can_go_back_to():
    paths = ("start>fork>a>b>end", "fork>c>end2", back("c", "b", "again"))
    case = Case(flow(*paths, a=SKIPS, fork=FORK, **PEOPLE))
    assert "SPECIAL_SEND" not in case.offered("eve:a")


def test_nor_a_join_whose_other_approval_timed_out():
    paths = ("start>fork>a>d>end", "fork>b>d", edge("b", "end2", trigger="timeout"))
    case = Case(flow(*paths, a=SKIPS, fork=FORK, b=approval("bob", timeout="P1D"), d=human("dan")))
    case.wait(days=1)
    assert "SPECIAL_SEND" not in case.offered("eve:a")


def test_skipping_into_a_subprocess_starts_it_there():
    inner = graph("in>b>c>end1", **PEOPLE, **{"in": activity("START")})
    case = Case(flow("start>a>sub>end", a=SKIPS, sub=activity("SUBPROCESS", **inner)))
    case.do("eve:a", "SPECIAL_SEND", target="c")
    assert (case.inboxes(), case.statuses("b")) == (["carol:c"], ["SKIPPED"])


def test_a_rejection_can_be_withdrawn_while_the_request_lives():
    deciding = approval("eve", operations=["WITHDRAW"])
    case = Case(
        flow("start>a>end", edge("a", "b", trigger="reject"), "b>end", a=deciding, **PEOPLE)
    )
    case.reject("eve:a")
    case.do("eve:a", "WITHDRAW")
    case.approve("eve:a")
    assert case.outcome == "approved"
