"""A run's snapshots, and starting again from one. Both are for admins."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from bpm.kernel import snapshots
from bpm.kernel.engine import advance
from bpm.kernel.errors import Conflict, NotFound
from bpm.kernel.run import Run
from bpm.kernel.state import Visit
from bpm.kernel.vocabulary import ENDED, InstanceStatus, Operation, Reason
from bpm.runtime import children, models, writer
from bpm.runtime.host import records
from bpm.tenants.directory import Caller
from bpm.tenants.scope import tenant_scope
from humantasks import services
from humantasks.rules.acts import Act
from humantasks.rules.operations import perform
from humantasks.seen import SeenInstance
from scenegroups.jobs import digest


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The group as it stood just before a step began."""

    number: int
    activity_id: str
    name: str
    taken_at: datetime


def get_run(caller: Caller, run_id: object) -> SeenInstance:
    caller.require_admin()
    group = services.get_instance(caller, run_id)
    if not group.published.graph.human_policy:
        raise NotFound("There is no such run of a scene group.")
    return group


def snapshots_of(group: SeenInstance) -> list[Snapshot]:
    with tenant_scope(group.head.tenant_id):
        visits = records(models.Visit.objects.filter(instance=group.head.id), Visit)
    return [
        Snapshot(visit.number, visit.activity, group.node(visit.activity).name, visit.started_at)
        for visit in visits
        if snapshots.is_snapshot(visit)
    ]


def restart(caller: Caller, run_id: object, snapshot: int) -> UUID:
    """Give the run that goes on: the same if it is still going, and a new one if it had failed."""
    group = get_run(caller, run_id)
    if snapshot not in {each.number for each in snapshots_of(group)}:
        raise NotFound("There is no such snapshot.")
    if group.status in ENDED:
        return _take_over(caller, group, snapshot)

    def rewind(run: Run) -> None:
        Caller.of(run.host.directory, caller.username).require_admin()
        if run.state.status is InstanceStatus.SUSPENDED:
            raise Conflict("This request is on hold. It must be resumed first.")
        snapshots.restore(run, snapshot, caller.username, run.host.variable_changes())

    writer.execute(caller.tenant_id, group.head.id, rewind, caller.username)
    return group.head.id


def _take_over(caller: Caller, group: SeenInstance, snapshot: int) -> UUID:
    """It is an intervention at the parent's step, with that task's rights and history."""
    state, parent_id = group.head.state, group.head.parent_id
    if not (state.remains and state.called_by and parent_id):
        raise Conflict("Only a run that is still going, or that a guard stopped, can restart.")
    if group.has_secrets and state.last_task:
        raise Conflict("Its tasks hid details, which a restart would show. Try the step again.")
    number = state.called_by.visit

    def intervene(run: Run) -> None:
        visit = run.live.get(number)
        if not (visit and visit.escalation and visit.escalation.reason is Reason.CHILD_FAILED):
            raise Conflict("The request no longer waits for help with this scene group.")
        person = Caller.of(run.host.directory, caller.username).person
        perform(run, run.tasks_of(visit)[0], person, Act(Operation.INTERVENE_EXCEPTION))
        advance(run)
        job = run.jobs.get(visit.call)
        # Or what the earlier steps made, and approved, would be of other data.
        if not job or digest(job.request) != state.injected:
            raise Conflict("What the group is given has changed since. Try the step again.")
        job.request["restart"] = {"failed": group.id, "snapshot": snapshot, "by": caller.username}

    run = writer.execute(caller.tenant_id, parent_id, intervene, caller.username).run
    return children.child_id(parent_id, run.visits[number].call)
