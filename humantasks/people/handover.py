"""Passes on the open tasks that a change to the people has left with nobody.

Each instance is one command. The Handover rows stay until a whole pass has gone through, so any
process that sweeps finishes what a crash cut short.
"""

import logging
from contextlib import suppress
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from django_scopes import scopes_disabled

from bpm.kernel import state
from bpm.kernel.engine import Command
from bpm.kernel.people import ADMIN, Directory
from bpm.kernel.run import Run
from bpm.kernel.vocabulary import TaskStatus
from bpm.runtime import models, writer
from bpm.runtime.host import record
from bpm.tenants.directory import current_directory
from bpm.tenants.models import Handover, Membership
from bpm.tenants.scope import tenant_scope
from humantasks.rules import holding, successors

logger = logging.getLogger(__name__)

SETTLING = timedelta(seconds=10)
"""A command that was being written as the person left can still add a task for them."""
_UNFINISHED = (TaskStatus.OPEN, TaskStatus.WAITING, TaskStatus.LENT)


class _Outdated(Exception):
    """The people have changed again, perhaps with successors that this pass has not read."""


class _AlreadyDone(Exception):
    """Another process was quicker."""


def finish_handovers() -> None:
    settled = timezone.now() - SETTLING
    with scopes_disabled():
        due = set(Handover.objects.filter(created_at__lt=settled).values_list("tenant", flat=True))
    for tenant_id in due:
        hand_over(tenant_id)


def hand_over(tenant_id: int) -> None:
    settled = timezone.now() - SETTLING
    with tenant_scope(tenant_id), suppress(_Outdated):
        directory = current_directory(tenant_id)
        notes = list(Handover.objects.order_by("pk"))
        command = partial(_pass_on, directory.stamp, {note.leaver: note for note in notes})
        failed = [one for one in _stranded(directory) if not _apply(tenant_id, one, command)]
        if not failed:
            Handover.objects.filter(pk__in=[n.pk for n in notes if n.created_at < settled]).delete()


def _apply(tenant_id: int, instance_id: UUID, command: Command) -> bool:
    """One instance that fails must not hold up the others."""
    try:
        with suppress(_AlreadyDone):
            writer.execute(tenant_id, instance_id, command)
    except _Outdated:
        raise
    except Exception:
        logger.exception("The tasks of %s were not handed over. It is tried again.", instance_id)
        return False
    return True


def _stranded(directory: Directory) -> set[UUID]:
    unfinished = models.Task.objects.filter(status__in=_UNFINISHED)
    gone = Membership.objects.filter(is_active=False).values("username")
    pools = unfinished.filter(holder="").values_list("role", "department", "barred").distinct()
    emptied = {
        role
        for role, department, barred in pools
        if all(member.username in (barred or ()) for member in directory.members(role, department))
    }
    rows = unfinished.filter(Q(holder__in=gone) | Q(holder="", role__in=emptied)).values()
    return {row["instance_id"] for row in rows if _is_stranded(directory, record(row, state.Task))}


def _is_stranded(directory: Directory, task: state.Task) -> bool:
    if task.status not in _UNFINISHED or (task.reason and task.role == ADMIN):
        return False  # There is nobody above the admins to ask.
    return not holding.holders(directory, task)


def _pass_on(stamp: int, notes: dict[str, Handover], run: Run) -> None:
    directory = run.host.directory
    if directory.stamp != stamp:
        raise _Outdated
    stranded = [task for task in run.state.tasks.values() if _is_stranded(directory, task)]
    if not stranded:
        raise _AlreadyDone
    for task in stranded:
        if task.closed_at:
            continue  # It went with an earlier one.
        if task.holder:
            note = notes.get(task.holder) or Handover()
            successors.vacate(run, task.holder, note.successor, note.by)
        else:
            _vacate_pool(run, task, notes)


def _vacate_pool(run: Run, task: state.Task, notes: dict[str, Handover]) -> None:
    """A role's task goes to the successor chosen for its last member, or else asks for help."""
    directory = run.host.directory
    last_change = max((note.created_at for note in notes.values()), default=None)
    for note in (note for note in notes.values() if note.created_at == last_change):
        leaver = directory.people.get(note.leaver)
        was_theirs = leaver and holding.is_for(directory, task, leaver)
        if was_theirs and not successors.unfit(run, task, note.successor):
            successors.pass_on(run, task, note.leaver, note.successor, note.by)
            return
    successors.pass_on(run, task, leaver="", heir=None, by="")
