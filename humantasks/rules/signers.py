"""Adding a signer to a visit, and taking one off."""

from bpm.kernel.run import Run
from bpm.kernel.state import Task
from bpm.kernel.vocabulary import Mode, TaskStatus
from humantasks.rules import seats, signing
from humantasks.rules.acts import invalid
from humantasks.rules.assignment import MAX_SEATS
from humantasks.rules.deeds import Deed


def add(deed: Deed) -> None:
    """The added signature is needed whatever the others decide."""
    run, visit, task = deed.run, deed.visit, deed.task
    signer, mode = deed.colleague(), deed.mode(Mode.WITH, Mode.BEFORE, Mode.AFTER)
    if len(visit.tasks) >= MAX_SEATS:
        raise invalid("to", "This step has as many signers as it can have.")
    deed.report(to=signer, mode=mode)
    status = TaskStatus.WAITING if mode is Mode.AFTER else TaskStatus.OPEN
    new = seats.add(run, visit, status, holder=signer, added=True, given_by=deed.person.username)
    if mode is not Mode.WITH:
        seats.move(visit, new, task, after=mode is Mode.AFTER)
    if mode is Mode.BEFORE:
        task.due_at = task.chase_at = None
        run.set_task(task, TaskStatus.WAITING)


def removable(run: Run, task: Task) -> dict[str, Task]:
    """The other unsigned seats that the visit can pass without, by holder."""
    visit = run.live[task.visit]
    everyone = seats.seats_of(run, visit)
    others = [s for s in everyone if s is not task and s.holder and s.closed_at is None]
    asked = [seat for seat in everyone if not seat.added]
    # Unsigned seats are all alike to the count, so one trial answers for each of them.
    trial = next((seat for seat in others if not seat.added), None)
    spare = signing.within_reach(
        run.node(visit).config.signing, [s for s in asked if s is not trial]
    )
    # Whoever was only added may not remove those whom the definition asks for.
    return {seat.holder: seat for seat in others if seat.added or (spare and not task.added)}


def remove(deed: Deed) -> None:
    if not (seat := removable(deed.run, deed.task).get(deed.act.to or "")):
        raise invalid("to", "Choose someone who has still to sign, and whom the step can spare.")
    deed.report(to=seat.holder)
    seats.drop(deed.run, deed.visit, seat)
    seats.open_next(deed.run, deed.visit)
