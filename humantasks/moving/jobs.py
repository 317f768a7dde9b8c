"""A move in the background. Each request and the progress are committed together."""

from collections.abc import Callable
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from bpm.kernel.errors import Conflict, Refusal
from bpm.kernel.work import DEFAULT_QUEUE
from bpm.runtime.jobs.doorbell import ring_for
from bpm.runtime.jobs.leases import Claimed, JobId
from bpm.runtime.jobs.running import Turn, draining
from bpm.runtime.models import Job
from bpm.runtime.starting import new_id
from bpm.runtime.writer import Stale
from bpm.tenants.directory import Caller
from humantasks.forms.variables import explain
from humantasks.moving import services
from humantasks.moving.mapping import StepMapping
from humantasks.moving.models import LeftBehind, Move

KIND = "move"
_PAUSE_SECONDS = 0.11
"""Between time slices, so that people's own commands get SQLite's one lock too."""


def begin(
    caller: Caller, process_def_id: str, from_version: int, to_version: int, mapping: StepMapping
) -> Move:
    caller.require_admin()
    if not (movers := services.movers(process_def_id, to_version, mapping, from_version)):
        raise Conflict("No request is running on that version any more.")
    source, target = movers[0].old.id, movers[0].new.id
    with transaction.atomic():
        move = Move.objects.create(
            id=new_id(),
            source_id=source,
            target_id=target,
            mapping=mapping,
            by=caller.username,
            total=services.running().filter(version=source).count(),
        )
        # The job belongs to no instance, so the move's id stands in for one.
        job = {"kind": KIND, "queue": DEFAULT_QUEUE, "request": {}, "due_at": timezone.now()}
        Job.objects.create(instance_id=move.id, number=1, **job)
        transaction.on_commit(partial(ring_for, JobId(move.id, 1), DEFAULT_QUEUE))
    return move


def go_on(job: Claimed, turn: Turn) -> None:
    move, mover = _load(job)
    for instance_id in mover.waiting(move.reached):
        _deal_with(move, instance_id, partial(mover.move, job.tenant_id, instance_id, move.by))
        if not turn.has_time:
            draining.wait(_PAUSE_SECONDS)
            _hand_back(job)
            return
    with transaction.atomic():
        Move.objects.filter(pk=move.pk).update(ended_at=timezone.now())
        Job.objects.filter(pk=job.id).delete()


def skip_next(job: Claimed, reason: str) -> None:
    """The job keeps failing at one request, which must not hold up all the others."""

    def refuse() -> None:
        raise Conflict(reason)

    move, mover = _load(job)
    if instance_id := next(mover.waiting(move.reached), None):
        _deal_with(move, instance_id, refuse)
    _hand_back(job)


def _load(job: Claimed) -> tuple[Move, services.Mover]:
    move = Move.objects.get(pk=job.id.instance_id)
    return move, services.Mover(move.source_id, move.target_id, move.mapping)


@transaction.atomic
def _deal_with(move: Move, instance_id: UUID, act: Callable[[], None]) -> None:
    row = Move.objects.filter(pk=move.pk)
    if not row.filter(reached=move.reached).update(reached=instance_id, moved=F("moved") + 1):
        raise Stale("Another worker has taken over.")
    try:
        act()
    except Refusal as refusal:
        row.update(moved=F("moved") - 1)
        LeftBehind.objects.create(move=move, instance_id=instance_id, reason=explain(refusal))
    move.reached = instance_id


def _hand_back(job: Claimed) -> None:
    """With a fresh allowance: it has made progress."""
    Job.objects.filter(pk=job.id, claims=job.claims).update(claims=0, due_at=timezone.now())
    ring_for(job.id, job.queue)
