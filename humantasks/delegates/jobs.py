"""The job behind a lent task: do the work outside any transaction, and hand back a draft."""

from contextlib import suppress
from datetime import timedelta

from django.utils.translation import gettext as _
from msgspec.structs import replace

from bpm.agents.checkpoints import Checkpoints, Postponed
from bpm.kernel.errors import Conflict, Forbidden, Invalid, WorkFailed
from bpm.kernel.run import Run
from bpm.kernel.state import Draft, Task
from bpm.kernel.values import Variables, same
from bpm.kernel.vocabulary import HumanMode, Operation
from bpm.runtime import host, writer
from bpm.runtime.jobs.leases import Claimed
from bpm.runtime.jobs.running import Handler, Turn
from bpm.tenants.directory import Caller
from bpm.tenants.models import Membership
from bpm.tenants.refusals import explain
from humantasks.delegates import agent, skill
from humantasks.delegates.briefs import Brief
from humantasks.mail.notes import in_words_of
from humantasks.rules.operations import hand_back
from humantasks.seen import SeenInstance

LOOK_AGAIN_AFTER = timedelta(seconds=15)


class _Loan(Checkpoints):
    streams = False  # A draft is for its lender alone.

    def holder(self, run: Run) -> Task | None:
        return run.state.tasks.get(self.job.request["task"])

    def postpone(self, run: Run) -> None:
        job, task = self.job, run.state.tasks[self.job.request["task"]]
        run.drop_job(task.job)
        task.job = run.add_job(job.kind, job.request, run.now + LOOK_AGAIN_AFTER, job.queue)


def work(job: Claimed, turn: Turn) -> None:
    with in_words_of(Membership.objects.get(username=job.request["by"])), suppress(Postponed):
        try:
            brief = _brief(job)
            _hand_back(job, _draft(job, brief), brief.task.instance)
        except WorkFailed as failure:
            fail(job, str(failure))
        except Forbidden as refusal:
            fail(job, explain(refusal))
        except Invalid as refusal:
            fail(job, _("The draft cannot be used. %(error)s") % {"error": explain(refusal)})


def fail(job: Claimed, reason: str) -> None:
    via, by = Operation(job.request["operation"]), job.request["skillId"] or ""
    _hand_back(job, Draft(via, by, error=reason))


def _brief(job: Claimed) -> Brief:
    head, directory = writer.read(job.tenant_id, job.id.instance_id)
    task = SeenInstance(Caller.of(directory, job.request["by"]), head).task(job.request["task"])
    if task.record.job != job.id.number:
        raise Conflict("The task no longer waits for this work.")
    return Brief(task, job.request["comment"])


def _draft(job: Claimed, brief: Brief) -> Draft:
    task = brief.task
    if skill_id := job.request["skillId"]:
        attempt = host.attempt_at(
            task.instance.head, task.record.visit, task.activity_id, job.claims
        )
        attempt.idempotency_key += f"-{job.id.number}"  # Each loan is work of its own.
        draft = skill.draft(brief, skill_id, attempt)
    else:
        where = {"activityId": task.activity_id, "visit": task.record.visit}
        head = writer.read(job.tenant_id, job.id.instance_id)[0]  # Checkpoints use theirs up.
        loan = _Loan(job, head, where | {"lender": job.request["by"]}, task.record.conversation)
        try:
            draft = agent.draft(brief, loan)
        except WorkFailed:
            loan.save_last()
            raise
        loan.save_last()
    if refused := [name for name in draft.variables if name not in brief.writable]:
        message = _("It tried to change what this step may not: %(names)s. Please do it yourself.")
        raise WorkFailed(message % {"names": ", ".join(refused)[: host.MAX_ERROR_LENGTH]})
    return draft if task.human_mode is HumanMode.APPROVAL else replace(draft, decision=None)


def _hand_back(job: Claimed, draft: Draft, seen: SeenInstance | None = None) -> None:
    def command(run: Run) -> None:
        handed = draft
        if seen and _would_decide_blind(run, job.request["task"], seen):
            error = _("The details changed while this was drafted. Check it, or ask again.")
            handed = replace(draft, error=error)
        hand_back(run, job.request["task"], job.id.number, job.request["by"], handed)

    writer.execute(job.tenant_id, job.id.instance_id, command, lease=job.lease)


def _would_decide_blind(run: Run, number: int, seen: SeenInstance) -> bool:
    """An approval is of the data that was read, and a parallel step may have changed it."""
    now: Variables = {k: v for k, v in run.variables.items() if k not in seen.hidden}
    return seen.task(number).node.config.delegate_decides and not same(now, seen.variables)


HANDLER = Handler(work, fail)
