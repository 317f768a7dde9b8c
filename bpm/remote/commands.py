"""What news from the other server does to the calling instance."""

from dataclasses import dataclass

from bpm.kernel import commands
from bpm.kernel.errors import Conflict
from bpm.kernel.run import Run
from bpm.kernel.state import Report
from bpm.kernel.values import Json
from bpm.kernel.work import REMOTE_QUEUE, JobKind


class Suspended(Exception):
    """The caller is paused. After RESUME, the same start gives the same child."""


@dataclass(frozen=True, slots=True)
class Calling:
    """A visit's call. Each method is a command, once its other arguments are given."""

    visit: int
    call: int
    engine: str

    def started(self, run: Run, child_id: str) -> None:
        if commands.ChildStarted.postponed(run):
            raise Suspended
        self.tell(run, "started", toProcessInstId=child_id)
        visit = run.live[self.visit]
        commands.ChildStarted(self.call, self.visit, child_id)(run)
        if visit.call:  # Not after a hand-over.
            request = {"visit": self.visit, "call": self.call, "engine": self.engine}
            visit.job = run.add_job(JobKind.POLL_REMOTE, request, queue=REMOTE_QUEUE)

    def ended(self, run: Run, report: Report) -> None:
        self.tell(run, "ended")
        commands.ChildEnded(self.call, report)(run)

    def failed(self, run: Run, cause: str, *, may_be_running: bool) -> None:
        if may_be_running:
            request = {"call": self.call, "engine": self.engine}
            run.add_job(JobKind.CANCEL_REMOTE, request, queue=REMOTE_QUEUE)
        error = f"The call to the server “{self.engine}” failed. {cause}"
        commands.ChildEnded(self.call, Report(self.visit, error=error))(run)

    def tell(self, run: Run, phase: str, **details: Json) -> None:
        visit = run.live.get(self.visit)
        if not (visit and visit.call == self.call):
            raise Conflict("The instance no longer waits for this child.")
        where = {"activityId": visit.activity, "visit": self.visit, "engine": self.engine}
        run.emit("remote_call", {**where, "phase": phase, **details})
