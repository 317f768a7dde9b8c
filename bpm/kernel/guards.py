"""Guards stop one token and ask a person, so that nothing hangs or loops in silence."""

from bpm.kernel import ending
from bpm.kernel.graph import Node
from bpm.kernel.people import ADMIN
from bpm.kernel.run import Run
from bpm.kernel.state import Escalation, Stage, Visit
from bpm.kernel.vocabulary import HumanMode, InstanceStatus, Reason, VisitStatus


class Ended(Exception):
    """The instance ended in mid-move, so the rest of the move is void."""


def escalate(
    run: Run, visit: Visit, reason: Reason, message: str, stage: Stage, target: int = 0
) -> None:
    if visit.aside:  # The group has already gone on without an answer.
        run.close(visit, VisitStatus.SKIPPED)
        return
    attended = not (run.state.unattended or run.graph.human_policy)
    run.emit(
        "guard_escalation",
        {
            "failedActivityId": visit.activity,
            "interventionActivityId": visit.activity,
            "reasonCode": reason,
            "humanMode": HumanMode.EXCEPTION_INTERVENTION,
            "interventionRequired": attended,
            "guardPausedReason": message,
            "exceptionContext": {"visit": visit.number, "stage": stage, "attempts": visit.failures},
            "task": run.state.last_task + 1 if attended else None,
        },
    )
    if not attended:
        run.state.error = f"{visit.activity}: {message}"
        if run.graph.human_policy:
            visit.escalation = Escalation(reason, message, stage, target)
            ending.keep_remains(run)
        run.close(visit, VisitStatus.FAILED)
        ending.end(run, InstanceStatus.FAILED)
        raise Ended
    run.release(visit)
    run.mark(visit, VisitStatus.PAUSED)
    visit.escalation = Escalation(reason, message, stage, target)
    owners = run.graph.guard.owner_role
    if not (owners and run.host.directory.roles.get(owners)):
        owners = ADMIN
    run.add_task(visit, HumanMode.EXCEPTION_INTERVENTION, role=owners, reason=reason)


def count_going_back(run: Run, visit: Visit, target: Node | None) -> tuple[Reason, str] | None:
    """Count one move back, or say which limit forbids it. With no target only the total counts."""
    returns = run.state.returns
    # Each item of a forEach has an allowance of its own.
    item = _enclosing_item(run, visit)
    limits = {f"{item}": (Reason.BACKWARD_LIMIT, run.graph.guard.max_global_backward, "")}
    if target:
        owner = run.node(visit) if target.config.max_retry is None else target
        limit = (Reason.RETURN_LIMIT, owner.max_retry, f" to “{target.name}”")
        limits = {f"{item}:{target.id}": limit, **limits}
    for key, (reason, most, where) in limits.items():
        if returns.get(key, 0) >= most:
            return reason, f"It has already gone back{where} {most} times, which is the limit."
    for key in limits:
        returns[key] = returns.get(key, 0) + 1
    return None


def _enclosing_item(run: Run, visit: Visit) -> int:
    while container := run.live.get(visit.scope):
        if container.index is not None:
            return container.number
        visit = container
    return 0
