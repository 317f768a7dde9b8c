"""The job of an LLM_AGENT: it runs until the agent ends, fails or needs a person."""

from contextlib import suppress
from functools import partial

from bpm.agents import harness
from bpm.agents.calling import Asks
from bpm.agents.charter import Charter, Stopped
from bpm.agents.checkpoints import Checkpoints, Postponed
from bpm.agents.loop import Loop
from bpm.definitions.versions import published
from bpm.kernel import commands
from bpm.kernel.agents import settings_of
from bpm.kernel.errors import Conflict, Invalid, WorkFailed
from bpm.kernel.run import Run
from bpm.kernel.state import Report, Visit
from bpm.kernel.values import Variables
from bpm.kernel.vocabulary import LlmMode, Reason
from bpm.kernel.withdrawing import rule_out
from bpm.llm.errors import PASSING, Cause, ModelError
from bpm.runtime import writer
from bpm.runtime.head import Head
from bpm.runtime.host import storable
from bpm.runtime.jobs.handlers import fail_work
from bpm.runtime.jobs.leases import Claimed
from bpm.runtime.jobs.running import Handler, Turn


class _Step(Checkpoints):
    def holder(self, run: Run) -> Visit | None:
        return run.live.get(self.job.request["visit"])

    def postpone(self, run: Run) -> None:
        rule_out(run, run.live[self.job.request["visit"]])  # It may have acted already.
        commands.PostponeWork(self.job.id.number, self.job.request["visit"])(run)


def work(job: Claimed, turn: Turn) -> None:
    head, number = writer.read(job.tenant_id, job.id.instance_id)[0], job.request["visit"]
    scopes = head.state.scopes.values()
    visit = next((scope.visits[number] for scope in scopes if number in scope.visits), None)
    if not (visit and visit.job == job.id.number):
        raise Conflict("The instance no longer waits for this agent.")
    charter = _charter(head, visit, job.request["brief"])
    step = _Step(job, head, {"activityId": visit.activity, "visit": number}, visit.conversation)
    with suppress(Postponed):
        report = _report(charter, step, number)
        try:
            step.save_last(commands.WorkEnded(job.id.number, report))
        except Invalid as refusal:
            error = f"The result cannot be stored. {refusal}"
            report = Report(number, error=error, final=Reason.RETRY_EXHAUSTED)
            step.save_last(commands.WorkEnded(job.id.number, report))


def _report(charter: Charter, step: _Step, visit: int) -> Report:
    try:
        output = Loop(charter, step).run()
    except Asks as asks:
        return Report(visit, question=asks.question)
    except Stopped as stop:
        return Report(visit, error=storable(str(stop)), final=stop.reason)
    except ModelError as error:
        final = Reason.STEP_LIMIT if error.cause is Cause.BUDGET else Reason.RETRY_EXHAUSTED
        if error.cause in PASSING:
            return Report(visit, error=str(error), retry_after=error.retry_after)
        return Report(visit, error=str(error), final=final)
    except WorkFailed as failure:  # A toolbox could not list its tools.
        return Report(visit, error=storable(str(failure)))
    return Report(visit, output, route=step.conversation.route)


def _charter(head: Head, visit: Visit, brief: Variables) -> Charter:
    graph = published(head.version_id).graph
    node, caller = graph.nodes[visit.activity], head.state.called_by
    config = node.config
    return Charter(
        brief,
        settings_of(config, graph.definition, head.state),
        config.tools,
        judge=partial(harness.faults, config, brief["inputs"]),
        schema=config.output_schema,
        has_checks=bool(config.checks),
        mode=node.activity.llm_mode or LlmMode.SINGLE,
        max_rounds=config.max_rounds,
        routes={edge.target.id: edge.name or edge.target.name for edge in node.choices},
        scene=node.parent.id if node.parent else caller.activity if caller else None,
    )


HANDLER = Handler(work, fail_work)
