"""The lists of a person's tasks and requests. Call these inside the tenant's scope."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from bpm.kernel import state
from bpm.kernel.people import Directory, Person
from bpm.kernel.values import dumps
from bpm.kernel.vocabulary import Operation, TaskStatus
from bpm.runtime.head import head_of
from bpm.runtime.host import record
from bpm.runtime.models import Instance, Task
from bpm.tenants.directory import Caller
from humantasks.seen import SeenInstance, SeenTask, load_tasks

_IN_HAND = (TaskStatus.OPEN, TaskStatus.LENT)


def to_do(caller: Caller) -> QuerySet[Task]:
    """The open tasks that the caller holds: `holding.holds`, as a query."""
    return Task.objects.filter(_held_by(caller), status=TaskStatus.OPEN)


def lent(caller: Caller) -> QuerySet[Task]:
    return Task.objects.filter(_held_by(caller), status=TaskStatus.LENT)


def copied(caller: Caller) -> QuerySet[Task]:
    return Task.objects.filter(holder=caller.username, status=TaskStatus.COPIED)


def done(caller: Caller) -> QuerySet[Task]:
    return Task.objects.filter(actor=caller.username, status=TaskStatus.DONE)


def requests(caller: Caller) -> QuerySet[Instance]:
    return Instance.objects.filter(requester=caller.username)


def visible(caller: Caller) -> QuerySet[Instance]:
    """`SeenInstance.is_visible`, as a query."""
    person, name = caller.person, caller.username
    if person.sees_everything:
        return Instance.objects.all()
    held = Q(holder=name) | Q(actor=name) | Q(on_behalf_of=name)
    held |= _held_by(caller) & Q(status__in=_IN_HAND)
    for role, since in person.roles.items():
        held |= _in_pool(person, role) & (Q(closed_at=None) | Q(closed_at__gte=since))
    tasks = Task.objects.filter(held, instance=OuterRef("pk"))
    return Instance.objects.filter(Q(requester=name) | Exists(tasks))


def _held_by(caller: Caller) -> Q:
    directory, name = caller.directory, caller.username
    held = _is_for(directory, caller.person)
    if absent := directory.principals(name, timezone.now()):
        same_visit = Task.objects.filter(instance=OuterRef("instance"), visit=OuterRef("visit"))
        signed = Q(actor=name, operation=Operation.SEND, lender=0)
        own = same_visit.filter(Q(holder=name, closed_at=None) | signed)
        theirs = Q(*(_is_for(directory, person) for person in absent), _connector=Q.OR)
        held |= theirs & Q(reason=None) & ~_barred(name) & Q(~Exists(own))
    return held


def _is_for(directory: Directory, person: Person) -> Q:
    mine = Q(holder=person.username)
    for role in person.roles:
        others = [other for other in directory.members(role) if other is not person]
        near = [other.username for other in others if other.department == person.department]
        far = [other.username for other in others if other.department != person.department]
        taken = Q(claimant__in=near) | Q(claimant__in=far, department="")
        mine |= _in_pool(person, role) & ~taken
    return mine


def _in_pool(person: Person, role: str) -> Q:
    departments = ("", person.department or "")
    return Q(holder="", role=role, department__in=departments) & ~_barred(person.username)


def _barred(username: str) -> Q:
    return Q(barred__contains=dumps(username).decode())


def seen_tasks(caller: Caller, rows: Iterable[Task]) -> list[SeenTask]:
    """One page of task rows as the caller sees them, for two more queries at most."""
    rows = list(rows)
    found = Instance.objects.filter(pk__in={row.instance_id for row in rows})
    instances = {instance.head.id: instance for instance in seen_instances(caller, found)}
    tasks = (SeenTask(instances[row.instance_id], record(vars(row), state.Task)) for row in rows)
    return list(tasks)


def seen_instances(caller: Caller, rows: Iterable[Instance]) -> list[SeenInstance]:
    instances = [SeenInstance(caller, head_of(row)) for row in rows]
    # What is hidden from the caller depends on their tasks.
    load_tasks([instance for instance in instances if instance.published.graph.hides])
    return instances
