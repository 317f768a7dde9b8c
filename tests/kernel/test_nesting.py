"""Subprocesses, forEach and calls in the kernel alone."""

import pytest

from bpm.kernel import commands, nesting
from bpm.kernel.errors import Conflict
from bpm.kernel.state import Call, Report
from bpm.kernel.work import JobKind
from tests.flows import activity, approval, assign, edge, flow, graph, human, service
from tests.memory import Case

CALL = Call(1, 2, "call", awaited=True)


def call(**config):
    return activity("CALL_ACTIVITY", processDefId="other", **config)


def jobs(case, kind):
    return [job for job in case.jobs.values() if job.kind == kind]


def start_child(case):
    [job] = jobs(case, JobKind.START_CHILD)
    case.command(commands.ChildStarted(job.number, job.request["visit"], "child"))
    return job


def test_a_subprocess_shares_the_variables_and_holds_its_branch():
    inner = graph("s>add>ask>end_in", s=activity("START"), add=assign(n="n + 1"), ask=human("bob"))
    case = Case(flow("start>sub>end", sub=activity("SUBPROCESS", **inner)), n=1)
    assert (case.variables, case.statuses("end")) == ({"n": 2}, [])
    case.do("bob:ask")
    assert case.status == "COMPLETED"


def test_parallel_items_are_gathered_in_item_order():
    each = {"items": "[1, 2]", "parallel": True}
    step = service("https://example.com", forEach=each, outputs={"all": "output"})
    case = Case(flow("start>each>end", each=step))
    for job, output in zip(case.work_jobs()[::-1], "ba", strict=True):
        case.command(commands.WorkEnded(job.number, Report(job.request["visit"], output)))
    assert case.variables == {"all": ["a", "b"]}


def test_one_rejected_item_rejects_them_all():
    each = approval("bob", forEach={"items": "[1, 2, 3]", "parallel": True})
    case = Case(flow("start>each>end", each=each))
    case.reject("bob:each")
    assert (case.outcome, case.inboxes()) == ("rejected", [])


def test_a_timeout_cancels_the_child_and_its_late_result_is_refused():
    paths = ("start>call>end", edge("call", "late", trigger="timeout"), "late>end")
    case = Case(flow(*paths, call=call(timeout="PT1H"), late=human("bob")))
    job = start_child(case)
    case.wait(hours=1)
    assert [each.request for each in jobs(case, JobKind.CANCEL_CHILD)] == [{"call": job.number}]
    with pytest.raises(Conflict):
        case.command(commands.ChildEnded(job.number, Report(job.request["visit"])))


def test_a_quorum_cancels_the_child_that_lost():
    steps = {"call": call(), "ask": human("bob"), "first": activity("TASK", quorum=1)}
    split = activity("START", splitMode="AND_SPLIT")
    case = Case(flow("start>call>first>end", "start>ask>first", start=split, **steps))
    start_child(case)
    case.do("bob:ask")
    assert [job.kind for job in case.jobs.values()] == [JobKind.CANCEL_CHILD]


def test_no_child_starts_while_the_parent_is_on_hold():
    case = Case(flow("start>call>end", call=call()))
    case.command(commands.suspend)
    start_child(case)
    assert case.state.children == 0
    case.command(commands.resume)
    start_child(case)
    assert case.state.children == 1


def test_a_hand_over_tells_of_the_switch_and_cancels_nothing():
    case = Case(flow("start>call>end", call=call(handOver=True)))
    start_child(case)
    assert (case.status, case.jobs) == ("COMPLETED", {})
    assert dict(case.events)["switch_scene_flow"]["toProcessInstId"] == "child"


def test_a_rejection_under_another_name_is_still_reported_as_one():
    paths = ("start>ask>end", edge("ask", "end_no", trigger="reject"))
    child = Case(flow(*paths, ask=approval("bob"), end_no=activity("END", outcome="declined")))
    child.reject("bob:ask")
    assert nesting.report_of(child.state, CALL).decision == "reject"
