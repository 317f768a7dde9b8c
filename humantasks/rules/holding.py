"""Whose a task is: its holder's, their role's, and that of whoever stands in for them."""

from bpm.kernel.people import Directory, Person
from bpm.kernel.run import Run
from bpm.kernel.state import Task
from bpm.kernel.vocabulary import TaskStatus


def holds(run: Run, task: Task, person: Person) -> bool:
    return task.status is TaskStatus.OPEN and acting_for(run, task, person) is not None


def in_hand(run: Run, task: Task, person: Person) -> bool:
    """Whether they hold it, or have lent it."""
    started = task.status in (TaskStatus.OPEN, TaskStatus.LENT)
    return started and acting_for(run, task, person) is not None


def acting_for(run: Run, task: Task, person: Person) -> Person | None:
    """In whose name this person would act on the task: their own, an absent one's, or nobody's."""
    directory, username = run.host.directory, person.username
    if is_for(directory, task, person):
        return person
    if username in task.barred or task.reason or username not in directory.covered_by:
        return None
    if has_other_task(run, task, username):
        return None  # Nobody fills two seats.
    absent = directory.principals(username, run.now)
    return next((other for other in absent if is_for(directory, task, other)), None)


def is_for(directory: Directory, task: Task, person: Person) -> bool:
    if task.holder:
        return task.holder == person.username
    return _in_pool(task, person) and claimant(directory, task) in (None, person)


def claimant(directory: Directory, task: Task) -> Person | None:
    """A claim ends when its maker could no longer do the task."""
    person = directory.active(task.claimant) if task.claimant else None
    return person if person and _in_pool(task, person) else None


def holders(directory: Directory, task: Task) -> list[Person]:
    """Everyone whose task it is in their own name."""
    if task.holder:
        return [person] if (person := directory.active(task.holder)) else []
    return [
        person for person in directory.roles.get(task.role, ()) if is_for(directory, task, person)
    ]


def has_other_task(run: Run, task: Task, username: str) -> bool:
    visit = run.live.get(task.visit)
    others = (other for other in run.tasks_of(visit) if other is not task) if visit else ()
    return any(username in (_sole_holder(run, other), other.actor) for other in others)


def _sole_holder(run: Run, task: Task) -> str:
    """A role's open task is one person's if they have claimed it, or nobody else may do it."""
    if task.holder or task.closed_at:
        return task.holder
    people = holders(run.host.directory, task)
    return people[0].username if len(people) == 1 else ""


def holds_or_held(run: Run, task: Task, person: Person) -> bool:
    """Joining a role opens its tasks to a person, but not the ones that closed before."""
    if person.username in (task.holder, task.actor, task.on_behalf_of):
        return True
    if _in_pool(task, person):
        return task.closed_at is None or person.roles[task.role] <= task.closed_at
    return in_hand(run, task, person)


def _in_pool(task: Task, person: Person) -> bool:
    return (
        task.role in person.roles
        and task.department in ("", person.department)
        and person.username not in task.barred
    )
