"""Commands for a visit that was seen waiting, and may have stopped since."""

from uuid import UUID

from bpm.kernel import guards
from bpm.kernel.engine import Command
from bpm.kernel.errors import Conflict
from bpm.kernel.run import Run
from bpm.kernel.state import Stage, Visit
from bpm.kernel.vocabulary import Reason
from bpm.runtime import writer


def listener(run: Run, number: int) -> Visit:
    visit = run.live.get(number)
    if not (visit and visit.listening):
        raise Conflict("The instance no longer waits for this event.")
    return visit


def execute_if_wanted(tenant_id: int, instance_id: UUID, command: Command, actor: str = "") -> bool:
    """Say whether the instance took the command. One that refuses it is not left locked."""
    try:
        writer.execute(tenant_id, instance_id, command, actor)
    except writer.Stale:
        raise
    except Conflict:
        return False
    return True


def ask_for_help(tenant_id: int, instance_id: UUID, visit: int, reason: str) -> None:
    """An event cannot be handed to this wait, which must not go on waiting in silence."""

    def escalate(run: Run) -> None:
        message = f"Its event cannot be delivered. {reason}"
        guards.escalate(run, listener(run, visit), Reason.RETRY_EXHAUSTED, message, Stage.START)

    execute_if_wanted(tenant_id, instance_id, escalate)
