"""Keeps schedules in step with what is published, and with the tenant's time zone."""

from django.utils import timezone

from bpm.definitions.models import Process
from bpm.definitions.versions import Published
from bpm.kernel.errors import Fault, Invalid
from bpm.kernel.graph import Graph
from bpm.schedules.models import Schedule
from bpm.tenants.models import Tenant
from bpm.tenants.scope import tenant_scope


def follow_version(version: Published) -> None:
    """Runs in the transaction that publishes it."""
    config = version.graph.start.config
    process = Process.objects.get(process_def_id=version.process_def_id)
    existing = Schedule.objects.filter(process=process).order_by("pk")
    if not config.cron:
        existing.delete()
        return
    _refuse_required_variables(version.graph)
    schedule = existing.select_for_update().first() or Schedule(process=process)
    schedule.follows_tenant_zone = not config.time_zone
    schedule.working_days_only = config.working_time
    _plan(schedule, config.cron, config.time_zone or process.tenant.time_zone)


def follow_time_zone(tenant: Tenant) -> None:
    """Runs in the transaction that saves the tenant."""
    with tenant_scope(tenant.pk):
        following = Schedule.objects.select_for_update().filter(follows_tenant_zone=True)
        for schedule in following.exclude(time_zone=tenant.time_zone).order_by("pk"):
            _plan(schedule, schedule.cron, tenant.time_zone)


def _plan(schedule: Schedule, cron: str, time_zone: str) -> None:
    """While the times stay the same, a start that is owed stays owed."""
    if (schedule.cron, schedule.time_zone) != (cron, time_zone):
        schedule.cron, schedule.time_zone = cron, time_zone
        schedule.move_past(timezone.now())
    schedule.save()


def _refuse_required_variables(graph: Graph) -> None:
    if graph.schema and (faults := graph.schema.faults(graph.schema.with_defaults({}))):
        mend = "A schedule gives no variables: add a `default`, or make it optional."
        raise Invalid.because(
            [Fault(f"variables, {fault.place}", f"{fault.message} {mend}") for fault in faults]
        )
