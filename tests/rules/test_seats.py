from dataclasses import replace
from datetime import timedelta

import pytest

from bpm.kernel.errors import Conflict, Forbidden, Invalid
from bpm.kernel.people import Absence
from humantasks.rules import successors
from tests.flows import approval, flow, gateway
from tests.memory import MONDAY, Case, directory_of

FINANCE = {"role": "finance"}
POWERS = ["DELEGATE_H2H", "DELEGATE_H2A", "DELEGATE_H2T", "ADD_SIGNER", "REMOVE_SIGNER"]


def one_approval(*users, by="ann", **config):
    step = approval(*users, operations=POWERS, skills=["check"], form={"edit": ["note"]}, **config)
    return Case(flow("start>a>end", a=step), by=by)


def away(case, **substitutes):
    """For the coming week."""
    covered = {}
    for absent, substitute in substitutes.items():
        absence = Absence(absent, MONDAY, MONDAY + timedelta(days=7))
        covered[substitute] = (*covered.get(substitute, ()), absence)
    case.directory = replace(case.directory, covered_by=covered)


def change(case, username, **fields):
    people = dict(case.directory.people)
    people[username] = replace(people[username], **fields)
    case.directory = directory_of(*people.values())


def last_operation(case):
    return next(data for name, data in reversed(case.events) if name == "human_operation")


def test_a_substitute_acts_while_the_absence_lasts_and_both_names_are_kept():
    case = one_approval("bob")
    away(case, bob="dan", dan="eve")
    assert case.inboxes() == ["bob:a", "dan:a", "eve:a"]
    case.wait(days=7)
    assert case.inboxes() == ["bob:a"]
    case.wait(days=-1)
    case.approve("eve:a")
    assert last_operation(case).items() >= {"by": "eve", "onBehalfOf": "bob"}.items()


def test_the_requester_cannot_approve_as_a_substitute():
    case = one_approval("bob")
    away(case, bob="ann")
    assert case.inboxes() == ["bob:a"]


def test_a_substitute_fills_one_seat_at_most():
    case = one_approval(assignee=FINANCE, signing="all")
    away(case, dan="bob", eve="bob", fay="dan")
    case.approve("bob:a")
    assert case.inboxes() == ["eve:a", "fay:a"]


def test_a_claim_keeps_the_others_out_until_it_is_released_or_its_maker_leaves():
    case = one_approval(assignee=FINANCE)
    case.do("dan:a", "CLAIM")
    with pytest.raises(Conflict, match="Dan has taken"):
        case.approve("eve:a")
    case.do("dan:a", "RELEASE")
    case.do("eve:a", "CLAIM")
    assert case.inboxes() == ["eve:a"]
    change(case, "eve", roles={})
    assert case.inboxes() == ["dan:a", "fay:a"]


@pytest.mark.parametrize("narrowing", [{"department": "Sales"}, {"ownDepartment": True}])
def test_a_role_within_a_department(narrowing):
    first, step = approval("bob"), approval(assignee=FINANCE | narrowing)
    case = Case(flow("start>first>a>end", first=first, a=step))
    change(case, "ann", department="Sales")
    change(case, "eve", department="Sales")
    case.approve("bob:first")
    assert case.inboxes() == ["eve:a"]


def test_a_requester_with_no_department_does_not_open_the_task_to_all():
    case = one_approval(assignee=FINANCE | {"ownDepartment": True})
    assert case.escalations() == [("a", "NO_ASSIGNEE")]


def test_a_transfer_is_no_signature_and_keeps_the_order():
    case = one_approval("dan", "eve", signing="sequential")
    with pytest.raises(Invalid, match="already take part"):
        case.do("dan:a", "DELEGATE_H2H", to="eve")
    case.do("dan:a", "DELEGATE_H2H", to="bob")
    assert case.inboxes() == ["bob:a"]
    case.approve("bob:a")
    assert case.inboxes() == ["eve:a"]


def test_an_admin_reassigns_but_not_to_themselves():
    case = Case(flow("start>a>end", a=approval("bob")))
    with pytest.raises(Invalid, match="themselves"):
        case.do("bob:a", "DELEGATE_H2H", by="root", to="root")
    case.do("bob:a", "DELEGATE_H2H", by="root", to="dan")
    assert (case.inboxes(), last_operation(case)["authority"]) == (["dan:a"], "admin")


def test_whoever_is_consulted_only_advises():
    case = one_approval("bob")
    case.do("bob:a", "DELEGATE_H2H", to="ann", mode="consult")
    with pytest.raises(Invalid, match="may not change"):
        case.do("ann:a", variables={"note": "x"})
    case.approve("ann:a")
    assert (case.inboxes(), case.task("bob:a").draft.decision) == (["bob:a"], "approve")


def test_a_lent_task_can_be_called_back():
    case = one_approval("bob")
    case.do("bob:a", "DELEGATE_H2A")
    with pytest.raises(Conflict, match="asked for help"):
        case.approve("bob:a")
    case.do("bob:a", "RELEASE")
    assert (case.inboxes(), case.jobs) == (["bob:a"], {})


@pytest.mark.parametrize(("decides", "outcome"), [(False, None), (True, "approved")])
def test_a_skill_decides_only_where_the_definition_says_so(decides, outcome):
    case = one_approval("bob", delegateDecides=decides)
    case.do("bob:a", "DELEGATE_H2T")
    case.hand_back(1, decision="approve", variables={"note": "fine"})
    assert (case.outcome, "note" in case.variables) == (outcome, decides)


def test_a_delegate_has_no_more_field_rights_than_the_holder():
    case = one_approval("bob", delegateDecides=True)
    case.do("bob:a", "DELEGATE_H2A")
    case.hand_back(1, decision="approve", variables={"amount": 1})
    assert "may not change" in case.task("bob:a").draft.error
    assert (case.inboxes(), case.variables) == (["bob:a"], {})


@pytest.mark.parametrize(
    ("mode", "turns"),
    [
        ("before", [["carol:a"], ["dan:a"]]),
        ("after", [["dan:a"], ["carol:a"]]),
        ("with", [["carol:a", "dan:a"], ["dan:a"]]),
    ],
)
def test_an_added_signer_is_needed_too(mode, turns):
    case = one_approval("dan")
    case.do("dan:a", "ADD_SIGNER", to="carol", mode=mode)
    for inboxes in turns:
        assert case.inboxes() == inboxes
        case.approve(inboxes[0])
    assert case.outcome == "approved"


def test_an_added_signer_does_not_count_for_the_quorum():
    case = one_approval(assignee=FINANCE, signing={"quorum": 2})
    case.do("dan:a", "ADD_SIGNER", to="bob")
    case.approve("dan:a")
    case.approve("bob:a")
    assert case.inboxes() == ["eve:a", "fay:a"]


def test_signers_are_removed_down_to_the_quorum_only():
    case = one_approval(assignee=FINANCE, signing={"quorum": 2})
    case.do("dan:a", "REMOVE_SIGNER", to="fay")
    with pytest.raises(Conflict, match="no signer"):
        case.do("dan:a", "REMOVE_SIGNER", to="eve")


def test_a_copy_gives_no_power():
    case = Case(flow("start>tell>a>end", tell=gateway(copyTo=FINANCE), a=approval("bob")))
    case.do("bob:a", "COPY", to="carol")
    copies = [task.holder for task in case.tasks.values() if task.status == "COPIED"]
    assert (copies, case.inboxes()) == (["dan", "eve", "fay", "carol"], ["bob:a"])
    with pytest.raises(Forbidden):
        case.do("bob:a", "TERMINATE", by="carol")


def test_a_nudge_waits_an_hour_for_the_next():
    case = one_approval("bob")
    case.operate(None, "ann", "NUDGE")
    with pytest.raises(Conflict, match="less than an hour"):
        case.operate(None, "ann", "NUDGE")
    case.wait(hours=1)
    case.operate(None, "ann", "NUDGE")
    assert case.state.nudged_at == case.now


@pytest.mark.parametrize(
    ("successor", "manager", "inboxes"),
    [("dan", "carol", ["dan:a"]), ("ann", "carol", ["carol:a"]), (None, None, ["root:a"])],
)
def test_a_leavers_task_goes_to_a_successor_a_manager_or_an_admin(successor, manager, inboxes):
    case = one_approval("bob")
    change(case, "bob", active=False, manager=manager)
    case.command(lambda run: successors.vacate(run, "bob", successor, "root"))
    assert case.inboxes() == inboxes


def chased(case):
    return [name for name, _ in case.events if name.startswith("task_")]


def test_a_late_task_is_reminded_of_then_overdue_then_shown_to_the_manager():
    case = one_approval("bob", due={"within": "P5D", "remindAfter": "P4D", "escalateAfter": "P1D"})
    assert case.task("bob:a").due_at == MONDAY + timedelta(days=7)
    case.wait(days=4)
    assert chased(case) == ["task_reminder"]
    case.wait(days=3)
    case.wait(days=1)
    assert chased(case) == ["task_reminder", "task_overdue", "task_escalated"]
    assert (case.task("carol:a").status, case.inboxes(), case.jobs) == ("COPIED", ["bob:a"], {})


@pytest.mark.parametrize(("requester", "inboxes"), [("ann", ["carol:a"]), ("carol", ["bob:a"])])
def test_a_late_task_goes_to_the_manager_unless_it_is_their_request(requester, inboxes):
    due = {"within": "P1D", "escalateAfter": "PT0S", "reassign": True}
    case = one_approval("bob", by=requester, due=due)
    case.wait(days=1)
    assert case.inboxes() == inboxes
