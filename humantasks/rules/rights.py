"""The one function that says who may do what to a task. Pages show it, and commands obey it."""

from collections.abc import Callable
from typing import TypeAlias

from bpm.kernel import interventions
from bpm.kernel.errors import Conflict, Forbidden, Refusal
from bpm.kernel.people import Person
from bpm.kernel.run import Run
from bpm.kernel.state import Task
from bpm.kernel.vocabulary import ENDED, InstanceStatus, Operation, TaskStatus

ON_INSTANCE = (Operation.PAUSE, Operation.RESUME, Operation.TERMINATE)
"""These need no task."""

Rule: TypeAlias = Callable[[Run, Task, Person], Refusal | None]


def available_operations(run: Run, task: Task | None, person: Person) -> list[Operation]:
    return [op for op in Operation if objection(run, task, person, op) is None]


def objection(run: Run, task: Task | None, person: Person, operation: Operation) -> Refusal | None:
    """Why this person may not do this now, or None if they may."""
    status = run.state.status
    if status in ENDED:
        return Conflict("This request has already ended.")
    if task and task.closed_at:
        return _too_late(run, task)
    if operation in ON_INSTANCE:
        return _on_instance(run, person, operation)
    if task is None:
        return Forbidden("%(operation)s is done on a task.", operation=operation)
    if status is InstanceStatus.SUSPENDED:
        return Conflict("This request is on hold. It must be resumed first.")
    if rule := _RULES.get(operation):
        return rule(run, task, person)
    return _not_offered()


def holds(task: Task, person: Person) -> bool:
    return task.status is TaskStatus.OPEN and is_for(task, person)


def is_for(task: Task, person: Person) -> bool:
    if task.holder:
        return task.holder == person.username
    return task.role in person.roles and person.username not in task.barred


def holds_or_held(task: Task, person: Person) -> bool:
    """Joining a role opens its tasks to a person, but not the ones that closed before."""
    if person.username in (task.holder, task.actor):
        return True
    since = person.roles.get(task.role)
    had_role = since is not None and (task.closed_at is None or since <= task.closed_at)
    return had_role and person.username not in task.barred


def _too_late(run: Run, task: Task) -> Refusal:
    if actor := run.host.directory.people.get(task.actor):
        return Conflict("%(name)s has already dealt with this.", name=actor.name)
    return Conflict("This task is no longer open.")


def _not_offered() -> Refusal:
    return Forbidden("This step does not offer that.")


def _on_instance(run: Run, person: Person, operation: Operation) -> Refusal | None:
    own = operation is Operation.TERMINATE and person.username == run.state.requester
    if not (own or person.is_admin or any(holds(t, person) for t in run.state.tasks.values())):
        return Forbidden("Only someone who has this request now, or an admin, may do this.")
    suspended = run.state.status is InstanceStatus.SUSPENDED
    if operation is Operation.PAUSE and suspended:
        return Conflict("This request is already on hold.")
    if operation is Operation.RESUME and not suspended:
        return Conflict("This request is not on hold.")
    return None


def _holder(task: Task, person: Person) -> Refusal | None:
    if holds(task, person):
        return None
    if is_for(task, person):
        return Conflict("It is not your turn yet.")
    return Forbidden("This task is not yours.")


def _send(run: Run, task: Task, person: Person) -> Refusal | None:
    if refusal := _holder(task, person):
        return refusal
    visit = run.live[task.visit]
    if visit.escalation and interventions.ways_on(run, visit, visit.escalation) is None:
        return Forbidden("Going on from here would pass an approval that nobody has given.")
    return None


def _return(run: Run, task: Task, person: Person) -> Refusal | None:
    listed = task.reason or Operation.RETURN in run.graph.nodes[task.activity].config.operations
    if not listed or task.activity == run.graph.start.id:
        return _not_offered()
    return _holder(task, person)


def _intervene(run: Run, task: Task, person: Person) -> Refusal | None:
    visit = run.live[task.visit]
    if not visit.escalation:
        return _not_offered()
    if refusal := _holder(task, person):
        return refusal
    if not interventions.can_retry(run, visit, visit.escalation):
        return Forbidden("Going on from here would pass an approval that nobody has given.")
    return None


_RULES: dict[Operation, Rule] = {
    Operation.SEND: _send,
    Operation.RETURN: _return,
    Operation.INTERVENE_EXCEPTION: _intervene,
}
