"""Starting a scene group again from where it stood before one of its steps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bpm.kernel import lapses
from bpm.kernel.causality import Effects
from bpm.kernel.errors import Conflict
from bpm.kernel.rewinding import restart_point, rewind
from bpm.kernel.run import Run
from bpm.kernel.state import State, Visit
from bpm.kernel.values import Variables
from bpm.kernel.vocabulary import InstanceStatus, VisitStatus
from bpm.kernel.withdrawing import undo_writes

_NOT_RUN = (VisitStatus.CANCELLED, VisitStatus.SKIPPED)


def is_snapshot(visit: Visit) -> bool:
    """Each step that still stands marks one. A forEach has one for all its items."""
    return not (visit.superseded or visit.aside or visit.status in _NOT_RUN) and visit.index is None


def restore(run: Run, number: int, by: str, changes: Iterable[Variables]) -> None:
    """Rewind to a visit, and undo what was written since. `changes` has the latest first."""
    visit = run.standing().get(number)
    if not (visit and is_snapshot(visit)):
        raise Conflict("The scene group no longer has this snapshot.")
    visit = restart_point(run, visit)
    undone = Effects(run).all_of(visit)
    if run.node(visit) is not run.graph.start:  # What the start wrote is the injection.
        undone[visit.number] = visit
    run.emit("scene_restarted", {"activityId": visit.activity, "visit": visit.number, "by": by})
    lapses.note(run, visit, undo_writes(run, visit, undone, by, changes))
    run.state.returns.clear()
    if visit.stuck:
        _wait_again(run, visit)
    else:
        rewind(run, visit)


@dataclass(frozen=True, slots=True)
class Revive:
    """The first command of a run that takes over from one which a guard ended."""

    failed: State
    variables: Variables
    visits: Sequence[Visit]
    changes: Sequence[Variables]
    snapshot: int
    by: str

    def __call__(self, run: Run) -> None:
        state, failed, remains = run.state, self.failed, self.failed.remains
        assert remains
        run.emit("flow_start", {"requester": state.requester or None})
        run.emit("flow_plan", {})
        for change in reversed(self.changes):
            run.emit("variable_change", change)
        run.variables.update(self.variables)
        state.status, state.last_visit = InstanceStatus.RUNNING, failed.last_visit
        state.scopes, state.steps, state.origins = remains.scopes, remains.steps, remains.origins
        state.approved, state.unapproved = remains.approved, remains.unapproved
        for scope in state.scopes.values():
            scope.visits = {n: _renewed(run, visit) for n, visit in scope.visits.items()}
            run.live |= scope.visits
        run.finished().update({v.number: v for v in self.visits if v.number not in run.live})
        run.visits |= run.standing()
        run.agenda.extend(v for v in run.live.values() if v.status is VisitStatus.PENDING)
        run.unsettled.update(dict.fromkeys(state.scopes))
        restore(run, self.snapshot, self.by, self.changes)
        for visit in list(run.live.values()):
            if visit.stuck:
                _wait_again(run, visit)


def _renewed(run: Run, old: Visit) -> Visit:
    """Its jobs, tasks and subscriptions ended with the failed run, so it starts afresh."""
    if old.number in run.state.scopes or old.stuck:
        return old
    visit = Visit(old.number, old.activity, VisitStatus.PENDING, run.now, old.arrivals, old.scope)
    visit.index, visit.cuts, visit.entry = old.index, old.cuts, old.entry
    visit.forked, visit.aside, visit.resubmit = old.forked, old.aside, old.resubmit
    return visit


def _wait_again(run: Run, join: Visit) -> None:
    """A join that was stuck must face its inputs again, or it would start without them."""
    run.close(join, VisitStatus.CANCELLED)
    run.supersede(join)
    run.hand_back(join.arrivals, join.scope)
