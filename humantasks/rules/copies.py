"""Copying someone in: they can follow the request, and have nothing to do."""

from bpm.kernel.run import Run
from bpm.kernel.state import Visit
from bpm.kernel.vocabulary import TaskStatus
from humantasks.rules import assignment, seats


def copy_in(run: Run, visit: Visit) -> None:
    """Those whom the activity's `copyTo` names."""
    if (copy_to := run.node(visit).config.copy_to) and not run.state.unattended:
        for username in dict.fromkeys(assignment.named(run, visit, copy_to)):
            if run.host.directory.active(username):
                copy(run, visit, username)


def copy(run: Run, visit: Visit, username: str, by: str = "", comment: str = "") -> None:
    seat = {"holder": username, "given_by": by, "comment": comment, "barred": ()}
    run.remove_task(visit, seats.add(run, visit, TaskStatus.COPIED, **seat))
