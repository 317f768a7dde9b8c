"""Waits and hooks: the three merge modes, and the events that tell of them."""

import pytest

from tests.flows import activity, flow, gateway, human, on_event
from tests.memory import Case

LIFECYCLE = ["flow_event_register", "flow_event_matched", "event", "event_completed"]


def wait(name="changed", **fields):
    return activity("AGENT_EVENT", eventName=name, **fields)


def hooked(mode, *paths, **more):
    steps = {"hook": wait(eventMergeMode=mode), "b": human("bob"), "c": human("carol")}
    return Case(flow("start>hook>b", on_event("hook", "c"), *paths, **steps, **more))


def lifecycle(case, hook="hook"):
    told = [data.get("phase", name) for name, data in case.events if data.get("activityId") == hook]
    return [name for name in told if name in LIFECYCLE]


def test_a_plain_wait_holds_its_token_and_gives_the_payload_as_its_output():
    paid = wait("paid", outputs={"sum": "output.sum"})
    case = Case(flow("start>paid", on_event("paid", "end"), paid=paid))
    assert (case.status, lifecycle(case, "paid")) == ("PAUSED", LIFECYCLE[:1])
    case.message("paid", sum=12)
    assert (case.status, case.variables) == ("COMPLETED", {"sum": 12})
    assert lifecycle(case, "paid") == LIFECYCLE


def test_auto_advance_is_cancelled_when_the_main_branch_ends():
    case = hooked("AUTO_ADVANCE", "b>end", "c>end2")
    case.do("bob:b")
    assert (case.status, case.statuses("hook")) == ("COMPLETED", ["CANCELLED"])
    assert (case.subscriptions, case.jobs) == ({}, {})


def test_auto_advance_runs_its_branch_beside_the_main_one():
    case = hooked("AUTO_ADVANCE", "b>end", "c>end2")
    case.message("changed")
    case.do("bob:b")
    assert (case.inboxes(), lifecycle(case)) == (["carol:c"], LIFECYCLE[:3])
    case.do("carol:c")
    assert (case.status, lifecycle(case)) == ("COMPLETED", LIFECYCLE)


@pytest.mark.parametrize("join", ["AND_JOIN", "OR_JOIN"])
def test_merge_join_waits_for_the_event_and_completes_at_the_join(join):
    case = hooked("MERGE_JOIN", "b>d>end", "c>d", d=human("dan", joinMode=join))
    case.do("bob:b")
    assert case.inboxes() == []
    case.message("changed")
    case.do("carol:c")
    assert (case.inboxes(), lifecycle(case)) == (["dan:d"], LIFECYCLE)
    case.do("dan:d")
    assert (case.status, lifecycle(case)) == ("COMPLETED", LIFECYCLE)


def test_join_back_starts_the_main_branch_again_and_subscribes_anew():
    case = hooked("JOIN_BACK", "b>d>end", "c>end2", d=human("dan"))
    case.do("bob:b")
    case.message("changed")
    assert case.inboxes() == ["carol:c", "dan:d"]
    case.do("carol:c")
    assert (case.inboxes(), len(case.subscriptions)) == (["bob:b"], 1)
    assert lifecycle(case) == [*LIFECYCLE, "flow_event_register"]


def test_join_back_goes_back_although_its_branch_holds_another_hook():
    inner = wait("priced", eventMergeMode="MERGE_JOIN")
    paths = ("b>end", "c>inner>x>meet>end2", on_event("inner", "meet"))
    case = hooked("JOIN_BACK", *paths, inner=inner, meet=gateway(joinMode="AND_JOIN"))
    case.message("changed")
    case.do("carol:c")
    case.message("priced")
    assert case.statuses("b") == ["CANCELLED", "PAUSED"]
    assert lifecycle(case, "inner") == LIFECYCLE


def test_an_event_that_fails_the_condition_leaves_the_wait_listening():
    case = Case(flow("start>w", on_event("w", "end"), w=wait(condition="output.sum > 10")))
    case.message("changed", sum=5)
    assert case.statuses("w") == ["EVENT_WAITING"]
    case.message("changed", total=50)
    assert case.escalations() == [("w", "EXPRESSION_ERROR")]
