"""Counting the seats of a visit until it is approved or rejected."""

from bpm.kernel import lapses
from bpm.kernel.document import Quorum
from bpm.kernel.guards import escalate
from bpm.kernel.routing import finish
from bpm.kernel.run import Run
from bpm.kernel.state import Stage, Task, Visit
from bpm.kernel.values import Variables
from bpm.kernel.vocabulary import Decision, Reason, SigningMode, TaskStatus, Trigger
from humantasks.rules import four_eyes


def sign(run: Run, visit: Visit, task: Task, written: Variables) -> None:
    """Count a task that was just sent, and end the visit if that settles it."""
    record_decider(run, visit, task.actor)
    if task.decision is Decision.APPROVE:
        lapses.cover(run, visit)
    count(run, visit, {"by": task.actor, "comment": task.comment, **written})


def record_decider(run: Run, visit: Visit, username: str) -> None:
    visit.deciders += (username,)
    run.visits[visit.number] = visit
    for other in four_eyes.parallel_visits(run, visit):
        _bar(run, other, username)


def count(run: Run, visit: Visit, output: Variables) -> None:
    node, seats = run.node(visit), run.tasks_of(visit)
    signed = [seat for seat in seats if seat.status is TaskStatus.DONE]
    unsigned = [seat for seat in seats if seat.closed_at is None]
    ayes = sum(seat.decision is not Decision.REJECT for seat in signed)
    signing = node.config.signing
    if signing is SigningMode.ANY:
        needed, unsigned = 1, []
    else:
        needed = signing.quorum if isinstance(signing, Quorum) else len(signed) + len(unsigned)
    if ayes < needed <= ayes + len(unsigned):
        if all(seat.status is TaskStatus.WAITING for seat in unsigned):
            run.set_task(unsigned[0], TaskStatus.OPEN)
        return
    if visit.number in run.lapsed:
        return  # An earlier seat signed other data, so the visit is about to start again.
    passed = ayes >= needed
    if node.is_approval:
        visit.decision = output["decision"] = Decision.APPROVE if passed else Decision.REJECT
    finish(run, visit, output, Trigger.DONE if passed else Trigger.REJECT)


def _bar(run: Run, visit: Visit, username: str) -> None:
    """Take a person off a visit that is open beside the one that they have just decided."""
    if visit.escalation:
        return
    for seat in run.tasks_of(visit):
        if seat.closed_at is None and not seat.holder:
            seat.barred += (username,)
            run.set_task(seat, seat.status)
            members = run.host.directory.roles.get(seat.role, ())
            if all(member.username in seat.barred for member in members):
                _lose_seat(run, visit, seat, username)
        elif seat.closed_at is None and seat.holder == username:
            _lose_seat(run, visit, seat, username)


def _lose_seat(run: Run, visit: Visit, seat: Task, username: str) -> None:
    if seat.closed_at:
        return
    run.set_task(seat, TaskStatus.CLOSED)
    node, seats = run.node(visit), run.tasks_of(visit)
    unsigned = [other for other in seats if other.closed_at is None]
    ayes = sum(s.status is TaskStatus.DONE and s.decision is not Decision.REJECT for s in seats)
    signing = node.config.signing
    if not unsigned or (isinstance(signing, Quorum) and ayes + len(unsigned) < signing.quorum):
        message = f"“{node.name}” must not be decided by {username}, and too few others may do it."
        visit.deciders = visit.covers = ()
        escalate(run, visit, Reason.NO_ASSIGNEE, message, Stage.START)
    elif all(other.status is TaskStatus.WAITING for other in unsigned):
        run.set_task(unsigned[0], TaskStatus.OPEN)
