"""How an instance ends."""

from bpm.kernel.run import Run
from bpm.kernel.state import ROOT, Scope
from bpm.kernel.values import Variables
from bpm.kernel.vocabulary import InstanceStatus, VisitStatus
from bpm.kernel.work import JobKind

APPROVED = "approved"
REJECTED = "rejected"


def gathered(scope: Scope) -> tuple[str | None, Variables]:
    """The last outcome and all the outputs of a scope's ENDs."""
    outcome, outputs = None, {}
    for ending in scope.endings:
        outcome = ending.outcome or outcome
        outputs.update(ending.outputs)
    return outcome, outputs


def complete(run: Run, outcome: str | None = None) -> None:
    state = run.state
    declared, state.result = gathered(state.scopes[ROOT])
    state.outcome = outcome or declared
    if state.outcome is None and any(state.unapproved.values()):
        state.outcome = REJECTED
    elif state.outcome is None and state.approved:
        state.outcome = APPROVED
    end(run, InstanceStatus.COMPLETED)


def end(run: Run, status: InstanceStatus) -> None:
    """Cancel all that is live. Only the jobs that tell other instances are left behind."""
    state = run.state
    for visit in list(state.scopes[ROOT].visits.values()):
        run.close(visit, VisitStatus.CANCELLED)
    state.status = status
    state.scopes, state.held, state.offers, state.steps, state.origins = {}, [], [], {}, {}
    if state.called_by and state.called_by.awaited:
        run.add_job(JobKind.REPORT_TO_PARENT, {})
