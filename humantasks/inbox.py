"""The lists of a person's tasks and requests. Call these inside the tenant's scope."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet

from bpm.kernel import state
from bpm.kernel.values import dumps
from bpm.kernel.vocabulary import TaskStatus
from bpm.runtime.head import head_of
from bpm.runtime.host import record
from bpm.runtime.models import Instance, Task
from bpm.tenants.directory import Caller
from humantasks.seen import SeenInstance, SeenTask


def to_do(caller: Caller) -> QuerySet[Task]:
    """The open tasks that the caller holds: `rights.holds`, as a query."""
    person = caller.person
    mine = Q(holder=person.username)
    if person.roles:
        barred = Q(barred__contains=dumps(person.username).decode())
        mine |= Q(holder="", role__in=person.roles) & ~barred
    return Task.objects.filter(mine, status=TaskStatus.OPEN)


def done(caller: Caller) -> QuerySet[Task]:
    return Task.objects.filter(actor=caller.username, status=TaskStatus.DONE)


def requests(caller: Caller) -> QuerySet[Instance]:
    return Instance.objects.filter(requester=caller.username)


def seen_tasks(caller: Caller, rows: Iterable[Task]) -> list[SeenTask]:
    """One page of task rows as the caller sees them, for one more query."""
    rows = list(rows)
    found = Instance.objects.filter(pk__in={row.instance_id for row in rows})
    instances = {row.pk: SeenInstance(caller, head_of(row)) for row in found}
    tasks = (SeenTask(instances[row.instance_id], record(vars(row), state.Task)) for row in rows)
    return list(tasks)


def seen_instances(caller: Caller, rows: Iterable[Instance]) -> list[SeenInstance]:
    return [SeenInstance(caller, head_of(row)) for row in rows]
