"""The lists of a person's tasks and requests. Call these inside the tenant's scope."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q, QuerySet

from bpm.kernel import state
from bpm.kernel.values import dumps
from bpm.kernel.vocabulary import TaskStatus
from bpm.runtime.head import head_of
from bpm.runtime.host import record
from bpm.runtime.models import Instance, Task
from bpm.tenants.directory import Caller
from humantasks.seen import SeenInstance, SeenTask, load_tasks


def to_do(caller: Caller) -> QuerySet[Task]:
    """The open tasks that the caller holds: `rights.holds`, as a query."""
    person = caller.person
    mine = Q(holder=person.username)
    if person.roles:
        mine |= Q(holder="", role__in=person.roles) & ~_barred(caller)
    return Task.objects.filter(mine, status=TaskStatus.OPEN)


def done(caller: Caller) -> QuerySet[Task]:
    return Task.objects.filter(actor=caller.username, status=TaskStatus.DONE)


def requests(caller: Caller) -> QuerySet[Instance]:
    return Instance.objects.filter(requester=caller.username)


def visible(caller: Caller) -> QuerySet[Instance]:
    """`SeenInstance.is_visible`, as a query."""
    person = caller.person
    if person.sees_everything:
        return Instance.objects.all()
    held = Q(holder=person.username) | Q(actor=person.username)
    for role, since in person.roles.items():
        held |= Q(role=role) & (Q(closed_at=None) | Q(closed_at__gte=since)) & ~_barred(caller)
    tasks = Task.objects.filter(held, instance=OuterRef("pk"))
    return Instance.objects.filter(Q(requester=person.username) | Exists(tasks))


def _barred(caller: Caller) -> Q:
    return Q(barred__contains=dumps(caller.username).decode())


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
