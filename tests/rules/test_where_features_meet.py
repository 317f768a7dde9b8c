"""Stories in which two rules bear on one another."""

from dataclasses import replace
from datetime import timedelta

import pytest

from bpm.kernel.commands import ChildEnded, ChildStarted
from bpm.kernel.errors import Forbidden, Invalid
from bpm.kernel.people import Absence
from bpm.kernel.state import Report
from bpm.kernel.vocabulary import Decision
from tests.flows import (
    activity,
    approval,
    assign,
    back,
    edge,
    flow,
    graph,
    human,
    on_event,
)
from tests.memory import MONDAY, Case

EDITS = {"edit": ["amount"]}
QUOTE = activity("AGENT_EVENT", eventName="quote")
RETURNS = human("dan", operations=["RETURN"], form=EDITS)


def with_an_added_signer(signer, **assignee):
    step = approval(assignee=assignee, operations=["ADD_SIGNER", "DELEGATE_H2H", "WITHDRAW"])
    case = Case(flow("start>a>b>end", a=step, b=human("carol")))
    case.do("eve:a", "ADD_SIGNER", to=signer)
    return case


def test_whoever_is_handed_an_added_seat_loses_that_of_their_role():
    case = with_an_added_signer("bob", role="finance")
    for_role = case.task("dan:a").number
    case.do("bob:a", "DELEGATE_H2H", to="dan")
    with pytest.raises(Forbidden):
        case.operate(for_role, "dan", "SEND", decision="approve")
    case.approve("dan:a")
    assert case.inboxes() == ["eve:a", "fay:a"]


def test_a_substitute_who_signs_an_added_seat_loses_that_of_their_role():
    case = with_an_added_signer("bob", role="finance")
    away = Absence("bob", MONDAY, MONDAY + timedelta(days=1))
    case.directory = replace(case.directory, covered_by={"dan": (away,)})
    case.approve("bob:a", by="dan")
    assert case.inboxes() == ["eve:a", "fay:a"]


def test_an_added_seat_is_not_handed_to_whoever_has_claimed_the_other():
    case = with_an_added_signer("bob", role="finance")
    case.do("eve:a", "CLAIM")
    with pytest.raises(Invalid, match="already take part"):
        case.do("bob:a", "DELEGATE_H2H", to="eve")


def test_an_added_signer_does_not_become_the_approver_by_withdrawing():
    case = with_an_added_signer("bob", users=["eve"])
    case.approve("eve:a")
    case.approve("bob:a")
    case.do("bob:a", "WITHDRAW")
    assert case.inboxes() == ["eve:a"]


def test_someone_whom_an_admin_named_gets_back_what_they_withdraw():
    own = approval("ann", operations=["WITHDRAW"])
    case = Case(flow("start>a>b>end", a=own, b=human("carol")))
    case.do("root:a", "INTERVENE_EXCEPTION", to="bob")
    case.approve("bob:a")
    case.do("bob:a", "WITHDRAW")
    assert case.inboxes() == ["bob:a"]


def test_a_rejection_stands_although_it_corrects_what_another_seat_signed():
    both = approval("bob", "dan", signing="all", form=EDITS)
    case = Case(
        flow("start>a>end", edge("a", "b", trigger="reject"), "b>end", a=both, b=human("ann")),
        amount=1,
    )
    case.approve("bob:a")
    case.reject("dan:a", variables={"amount": 2})
    assert case.inboxes() == ["ann:b"]


def test_the_outputs_of_a_for_each_lapse_an_earlier_approval():
    each = human("dan", forEach={"items": "[1, 2]"}, outputs={"amount": "amount + 1"})
    case = Case(flow("start>a>each>end", a=approval("bob"), each=each), amount=1)
    case.approve("bob:a")
    case.do("dan:each")
    case.do("dan:each")
    assert case.inboxes() == ["bob:a"]


def test_the_outputs_of_a_for_each_do_not_lapse_its_own_items():
    each = approval("dan", forEach={"items": "[1]"}, outputs={"votes": "output"})
    case = Case(flow("start>each>end", each=each), votes=[])
    case.approve("dan:each")
    assert case.outcome == "approved"


@pytest.mark.parametrize(("amount", "status"), [(1, "COMPLETED"), (99, "RUNNING")])
def test_a_called_approval_is_asked_again_when_its_input_changes(amount, status):
    call = activity("CALL_ACTIVITY", processDefId="sign-off", inputs={"sum": "amount"})
    case = Case(flow("start>call>b>end", call=call, b=RETURNS), amount=1)
    [job] = case.jobs.values()
    visit = job.request["visit"]
    case.command(ChildStarted(job.number, visit, "child"))
    case.command(ChildEnded(job.number, Report(visit, decision=Decision.APPROVE)))
    case.do("dan:b", variables={"amount": amount})
    assert case.status == status


@pytest.mark.parametrize("split", ["AND_SPLIT", "OR_SPLIT", "SEQUENCE"])
def test_going_on_from_a_failed_step_drops_none_of_its_parallel_approvals(split):
    steps = {"a": approval("bob"), "b": approval("dan"), "pay": human("eve")}
    failing = assign(share="1 / 0") | {"splitMode": split}
    case = Case(flow("start>sum>a>pay>end", "sum>b>pay", sum=failing, **steps))
    case.do("root:sum", route="a")
    case.approve("bob:a")
    assert case.inboxes() == ["dan:b"]


def test_a_subprocess_that_is_returned_into_has_its_timeout_again():
    inner = activity(
        "SUBPROCESS",
        timeout="PT1H",
        **graph("start1>a>end1", start1=activity("START"), a=human("bob")),
    )
    late = edge("sub", "late", trigger="timeout")
    case = Case(flow("start>sub>b>end", late, "late>end", sub=inner, b=RETURNS, late=human("eve")))
    case.do("bob:a")
    case.do("dan:b", "RETURN")
    case.wait(hours=1)
    assert case.inboxes() == ["eve:late"]


def test_a_wait_that_routed_round_an_approval_routes_again_on_the_same_message():
    large = edge("wait", "a", "amount > 10", trigger="event")
    small = edge("wait", "b", trigger="event", default=True)
    steps = {"wait": QUOTE, "a": approval("bob"), "b": RETURNS}
    case = Case(flow("start>wait", large, small, "a>b>end", **steps), amount=1)
    case.message("quote")
    case.do("dan:b", variables={"amount": 99})
    assert case.inboxes() == ["bob:a"]


def test_a_loop_that_is_drawn_back_to_a_wait_takes_the_next_message():
    again, enough = back("check", "wait", "price > 10"), edge("check", "end", default=True)
    wait = activity("AGENT_EVENT", eventName="quote", outputs={"price": "output.price"})
    case = Case(flow("start>wait", on_event("wait", "check"), again, enough, wait=wait))
    case.message("quote", price=11)
    case.message("quote", price=9)
    assert (case.status, case.variables) == ("COMPLETED", {"price": 9})


def test_a_message_that_came_on_hold_outlives_a_rewind_on_resuming():
    hook = activity("AGENT_EVENT", eventName="changed", eventMergeMode="JOIN_BACK")
    paths = "start>hook>wait", on_event("hook", "end2"), on_event("wait", "b"), "b>end"
    case = Case(flow(*paths, hook=hook, wait=QUOTE, b=RETURNS))
    case.operate(None, "root", "PAUSE")
    case.message("changed")
    case.message("quote")
    case.operate(None, "root", "RESUME")
    assert case.inboxes() == ["dan:b"]


def test_each_item_of_a_for_each_finds_its_own_message_again():
    each = {"items": "lines", "parallel": True}
    wait = activity("AGENT_EVENT", eventName="quote", forEach=each, condition="output.n == item")
    first = human("ann", form={"edit": ["lines"]})
    paths = "start>a>wait", on_event("wait", "b"), "b>end"
    case = Case(flow(*paths, a=first, wait=wait, b=RETURNS), lines=[1, 2])
    case.do("ann:a")
    case.message("quote", n=1)
    case.message("quote", n=2)
    case.do("dan:b", "RETURN")
    case.do("ann:a", variables={"lines": [2, 1]})
    assert case.inboxes() == ["dan:b"]


def test_an_approval_over_an_empty_list_is_not_passed():
    each = approval("dan", forEach={"items": "lines"})
    case = Case(flow("start>each>end", each=each), lines=[])
    assert case.inboxes() == ["root:each"]
    with pytest.raises(Forbidden):
        case.do("root:each")
    case.do("root:each", "INTERVENE_EXCEPTION", variables={"lines": [1]})
    case.approve("dan:each")
    assert case.outcome == "approved"
