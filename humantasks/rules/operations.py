"""What each operation does, once the rights function has let it through."""

from collections.abc import Callable, Iterable

from bpm.kernel import commands, interventions
from bpm.kernel.graph import Edge
from bpm.kernel.people import Person
from bpm.kernel.routing import finish
from bpm.kernel.run import Run
from bpm.kernel.state import Escalation, Task, Visit
from bpm.kernel.vocabulary import Decision, HumanMode, Operation, Reason, TaskStatus, Trigger
from humantasks.rules import field_rights, four_eyes, going_back, rights, signing
from humantasks.rules.acts import Act, invalid


def perform(run: Run, task: Task | None, person: Person, act: Act) -> None:
    if refusal := rights.objection(run, task, person, act.operation):
        raise refusal
    if task and act.operation not in rights.ON_INSTANCE:
        _ON_TASK[act.operation](run, run.live[task.visit], task, person, act)
        return
    if act.variables:
        raise invalid("variables", f"{act.operation} changes no variables.")
    if act.operation is Operation.TERMINATE and not act.comment.strip():
        raise invalid("comment", "Say why the request is cancelled.")
    report(run, task, person, act)
    _ON_INSTANCE[act.operation](run)


def report(run: Run, task: Task | None, person: Person, act: Act, **details: object) -> None:
    data = {"operation": act.operation, "by": person.username, "comment": act.comment, **details}
    if task:
        data |= {"activityId": task.activity, "task": task.number}
    run.emit("human_operation", data)


def close(run: Run, visit: Visit, task: Task, person: Person, act: Act, **details: object) -> None:
    """The holder is done with the task: record who, how, and what they wrote."""
    task.actor, task.operation, task.comment = person.username, act.operation, act.comment
    report(run, task, person, act, decision=task.decision, **details)
    field_rights.write(run, visit, task, act.variables, person.username)
    run.set_task(task, TaskStatus.DONE)


def _send(run: Run, visit: Visit, task: Task, person: Person, act: Act) -> None:
    if visit.escalation:
        _go_on(run, visit, visit.escalation, task, person, act)
        return
    node = run.node(visit)
    if task.mode is HumanMode.APPROVAL:
        if act.decision is None:
            raise invalid("decision", "An approval needs a decision: approve or reject.")
        task.decision = act.decision
    elif act.decision is Decision.REJECT:
        raise invalid("decision", "This task is not an approval, so it cannot be rejected.")
    if task.decision is not Decision.REJECT and (node.choices or act.route):
        ways = node.choices or node.edges(Trigger.DONE)[:1]
        visit.route = _chosen(ways, act.route).target.id
        if visit.index is not None:
            run.live[visit.scope].route = visit.route
    close(run, visit, task, person, act)
    if visit.resubmit:
        finish(run, visit)
    else:
        signing.sign(run, visit, task, act.variables)


def _go_on(
    run: Run, visit: Visit, stopped: Escalation, task: Task, person: Person, act: Act
) -> None:
    ways = interventions.ways_on(run, visit, stopped) or []
    edges = [_chosen(ways, act.route)] if ways else []
    close(run, visit, task, person, act, target=edges[0].target.id if edges else None)
    interventions.go_on(run, visit, stopped, edges)


def _chosen(ways: Iterable[Edge], route: str | None) -> Edge:
    by_target = {edge.target.id: edge for edge in reversed(list(ways))}
    if route is None and len(by_target) == 1:
        return next(iter(by_target.values()))
    if route not in by_target:
        raise invalid("route", f"Choose where it goes next: {', '.join(sorted(by_target))}.")
    return by_target[route or ""]


def _return(run: Run, visit: Visit, task: Task, person: Person, act: Act) -> None:
    targets = going_back.return_targets(run, visit)
    if not (target := targets.get(act.target or next(iter(targets), ""))):
        raise invalid("target", f"It can go back only to a step before: {', '.join(targets)}.")
    close(run, visit, task, person, act, target=target.activity)
    interventions.send_back(run, visit, target)


def _intervene(run: Run, visit: Visit, task: Task, person: Person, act: Act) -> None:
    assert visit.escalation
    if act.to is not None:
        if task.reason not in (Reason.NO_ASSIGNEE, Reason.EXPRESSION_ERROR):
            raise invalid("to", "This step is not short of a person.")
        if not run.host.directory.active(act.to):
            raise invalid("to", f"“{act.to}” is not an active member.")
        if act.to in four_eyes.barred(run, visit):
            raise invalid("to", "This needs a second pair of eyes. Choose someone else.")
        visit.stand_ins += (act.to,)
    close(run, visit, task, person, act, to=act.to)
    interventions.retry(run, visit, visit.escalation)


_ON_INSTANCE = {
    Operation.PAUSE: commands.suspend,
    Operation.RESUME: commands.resume,
    Operation.TERMINATE: commands.terminate,
}
_ON_TASK: dict[Operation, Callable[[Run, Visit, Task, Person, Act], None]] = {
    Operation.SEND: _send,
    Operation.RETURN: _return,
    Operation.INTERVENE_EXCEPTION: _intervene,
}
