"""Starts the processes whose time has come.

The new instance and the schedule's next time commit together, under the schedule's lock. So an
occurrence starts once, however many processes look and wherever one of them dies.
"""

import logging
from datetime import datetime
from uuid import UUID

from django.db import InterfaceError, OperationalError, transaction
from django.utils import timezone
from django_scopes import scopes_disabled

from bpm.definitions.versions import Retired, to_start
from bpm.kernel.commands import Start
from bpm.kernel.errors import Refusal
from bpm.kernel.people import Directory
from bpm.runtime import writer
from bpm.runtime.head import Head
from bpm.runtime.jobs.running import draining
from bpm.runtime.starting import new_head, new_id
from bpm.schedules.models import Schedule
from bpm.tenants.scope import tenant_scope

logger = logging.getLogger(__name__)

BATCH = 100
_PASSING = (OperationalError, InterfaceError, writer.Stale)
"""After one of these the start is still owed."""


def start_due() -> datetime | None:
    """Say when to look again. With nothing due, this is one query on an index."""
    with scopes_disabled():
        planned = Schedule.objects.filter(due_at__isnull=False).order_by("due_at")
        soonest = list(planned.values_list("due_at", "tenant", "pk")[:BATCH])
    moved = False
    for due_at, tenant_id, pk in soonest:
        if draining.is_set() or (due_at and due_at > timezone.now()):
            return timezone.now() if moved else due_at
        with tenant_scope(tenant_id):
            moved |= _take_turn(pk)
    return timezone.now() if moved else None


@transaction.atomic
def _take_turn(pk: int) -> bool:
    """False if another process has it, or has had it."""
    now = timezone.now()
    unclaimed = Schedule.objects.select_for_update(skip_locked=True).order_by("pk")
    schedule = unclaimed.filter(pk=pk, due_at__lte=now).first()
    if schedule is None:
        return False
    try:
        if (owed_since := schedule.next_start()) and owed_since <= now:
            schedule.last_instance_id, schedule.last_started_at = _start(schedule), now
    except Retired:
        pass  # This time goes by, so that reinstating starts no backlog.
    except _PASSING:
        raise
    except (Exception, SystemExit) as error:
        logger.exception("The schedule of %s could not start it.", schedule.process.process_def_id)
        schedule.last_failed_at = now
        schedule.last_failure = (
            str(error) if isinstance(error, Refusal) else "The server's log has the cause."
        )
    schedule.move_past(now)
    schedule.save()
    return True


def _start(schedule: Schedule) -> UUID:
    def new(directory: Directory) -> Head:
        version = to_start(directory, schedule.process.process_def_id)
        return new_head(new_id(), schedule.tenant_id, version, "", "")

    return writer.create(schedule.tenant_id, new, Start({})).head.id
