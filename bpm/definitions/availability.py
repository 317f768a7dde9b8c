"""Whether a process takes new requests, from whom, and what depends on it."""

from collections.abc import Callable, Iterable, Mapping
from uuid import UUID

from django.db import transaction

from bpm.definitions.models import Process, Starter
from bpm.definitions.publishing import lock_drafts
from bpm.definitions.versions import current_rows, published
from bpm.kernel.graph import Graph
from bpm.kernel.vocabulary import ActivityType
from bpm.tenants.directory import Caller
from bpm.tenants.models import Department, Membership, Role
from bpm.tenants.scope import tenant_scope


class Usage:
    running: Callable[[str], Mapping[UUID, int]]
    """The unfinished requests on each version of a process. The runtime sets it when ready."""


def set_retired(caller: Caller, process: Process, *, retired: bool) -> None:
    caller.require_admin()
    with tenant_scope(caller.tenant_id), transaction.atomic():
        lock_drafts(caller)  # Its new stamp also stops a start that is about to commit.
        Process.objects.filter(pk=process.pk).update(retired=retired)


def set_starters(
    caller: Caller,
    process: Process,
    *,
    people: Iterable[Membership] = (),
    roles: Iterable[Role] = (),
    departments: Iterable[Department] = (),
) -> None:
    """Anyone who matches one of them may start it. With none, everyone may."""
    caller.require_admin()
    starters = [Starter(process=process, person=person) for person in people]
    starters += [Starter(process=process, role=role) for role in roles]
    starters += [Starter(process=process, department=department) for department in departments]
    with tenant_scope(caller.tenant_id), transaction.atomic():
        lock_drafts(caller)
        process.starters.all().delete()
        Starter.objects.bulk_create(starters)


def callers_of(process: Process) -> list[Process]:
    def calls(graph: Graph) -> bool:
        return any(
            node.type is ActivityType.CALL_ACTIVITY
            and node.config.process_def_id == process.process_def_id
            for node in graph.nodes.values()
        )

    return [other for other in processes_where(calls) if other != process]


def processes_where(holds: Callable[[Graph], bool]) -> list[Process]:
    """Those of whose current version it holds, or of the version of a running request."""
    found = []
    current = set(current_rows().filter(process__retired=False).values_list("pk", flat=True))
    for process in Process.objects.all():
        in_use = process.versions.filter(pk__in={*current, *Usage.running(process.process_def_id)})
        if any(holds(published(pk).graph) for pk in in_use.values_list("pk", flat=True)):
            found.append(process)
    return found
