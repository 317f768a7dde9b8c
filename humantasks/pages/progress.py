"""Who has a request now, and who comes next."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from bpm.kernel.document import Quorum
from bpm.kernel.state import Task, Visit
from bpm.kernel.vocabulary import Decision, SigningMode, TaskStatus
from humantasks import wording
from humantasks.forecast import Stop, forecast
from humantasks.rules import holding, seats
from humantasks.seen import SeenInstance
from humantasks.wording import Label

MOST_SEATS = 12
MOST_STEPS = 8


@dataclass(frozen=True, slots=True)
class Seat:
    name: str
    state: Label
    note: str = ""
    due_at: datetime | None = None
    overdue: bool = False


@dataclass(slots=True)
class Step:
    name: str
    about: StrOrPromise = ""
    seats: list[Seat] = field(default_factory=list)
    more_seats: int = 0
    certain: bool = True


def now(instance: SeenInstance) -> list[Step]:
    return list(islice(_open_steps(instance), MOST_STEPS))


def upcoming(instance: SeenInstance) -> list[Step]:
    return [
        Step(wording.step_name(stop.node), _expected(instance, stop), certain=stop.certain)
        for stop in islice(forecast(instance), MOST_STEPS)
    ]


def _open_steps(instance: SeenInstance) -> Iterator[Step]:
    run, automatic = instance.run, set()
    for visit in run.live.values():
        node = run.node(visit)
        if tasks := seats.seats_of(run, visit):
            if len(tasks) > MOST_SEATS:
                tasks.sort(key=lambda task: task.status is not TaskStatus.OPEN)
            shown = [_seat(instance, visit, task) for task in tasks[:MOST_SEATS]]
            about = _count(instance, visit, tasks)
            yield Step(wording.step_name(node), about, shown, len(tasks) - len(shown))
        elif wording.is_automatic(node) and node not in automatic:
            automatic.add(node)
            yield Step(wording.step_name(node), _("In progress"))


def _count(instance: SeenInstance, visit: Visit, tasks: list[Task]) -> StrOrPromise:
    if visit.escalation:
        return wording.REASONS[visit.escalation.reason]
    if len(tasks) == 1:
        return ""
    signing = instance.run.node(visit).config.signing
    asked = [task for task in tasks if not task.added]
    added = [task for task in tasks if task.added]
    if signing is SigningMode.ANY and not added:
        return _("Any one of them")
    needed = signing.quorum if isinstance(signing, Quorum) else len(asked)
    needed = 1 if signing is SigningMode.ANY else needed
    signed = min(needed, sum(map(_has_signed, asked))) + sum(map(_has_signed, added))
    return _("%(signed)d of %(needed)d signed") % {"signed": signed, "needed": needed + len(added)}


def _has_signed(task: Task) -> bool:
    return task.status is TaskStatus.DONE and task.decision is not Decision.REJECT


def _seat(instance: SeenInstance, visit: Visit, task: Task) -> Seat:
    if task.closed_at:
        name = wording.actor_name(instance, task.actor or task.holder, task.on_behalf_of)
        return Seat(name, wording.deed(instance.task(task.number)))
    overdue = bool(task.due_at and task.due_at <= instance.run.now)
    note = " · ".join(_notes(instance, task))
    name = wording.holder_name(instance, task)
    return Seat(name, _state(instance, visit, task), note, task.due_at, overdue)


def _state(instance: SeenInstance, visit: Visit, task: Task) -> Label:
    if task.status is TaskStatus.WAITING:
        return Label(_("Later"))
    if task.status is TaskStatus.OPEN:
        return Label(_("To do"), "active")
    for other in instance.run.tasks_of(visit):
        if other.lender == task.number:
            return Label(_("Asking %(name)s") % {"name": wording.holder_name(instance, other)})
    return Label(_("Being drafted"))


def _notes(instance: SeenInstance, task: Task) -> Iterator[str]:
    run, directory = instance.run, instance.caller.directory
    if holding.claimant(directory, task):
        yield _("Took it for %(role)s") % {"role": wording.role_name(task.role, task.department)}
    if task.given_by:
        text = _("Added by %(name)s") if task.added else _("Given by %(name)s")
        yield text % {"name": wording.person_name(instance, task.given_by)}
    for substitute in filter(None, map(directory.active, directory.covered_by)):
        absent = holding.acting_for(run, task, substitute)
        if absent and absent is not substitute:
            names = {"name": substitute.name, "absent": absent.name}
            yield _("%(name)s is acting for %(absent)s") % names


def _expected(instance: SeenInstance, stop: Stop) -> str:
    assignee = stop.node.assignee
    if stop.people is None:
        return _("Not known yet")
    if not stop.people:
        return _("Nobody yet: an admin will be asked")
    if assignee and assignee.role and stop.node.config.signing is SigningMode.ANY:
        return wording.role_name(assignee.role, assignee.department or "")
    names = wording.some_of([wording.person_name(instance, name) for name in stop.people])
    signing = stop.node.config.signing
    needed = signing.quorum if isinstance(signing, Quorum) else 1
    if signing in (SigningMode.ALL, SigningMode.SEQUENTIAL) or needed >= len(stop.people):
        return names
    return _("Any %(needed)d of %(names)s") % {"needed": needed, "names": names}
