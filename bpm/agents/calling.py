"""Carrying out the calls of a model, among the tools that its activity allows."""

import logging
import time

from bpm.agents import builtins, harness, specs
from bpm.agents.builtins import ASKING, PLAN, ROUTE_TO, Builtin
from bpm.agents.charter import Charter, Stopped
from bpm.agents.checkpoints import Checkpoints
from bpm.agents.conversation import Call
from bpm.kernel.errors import Invalid, WorkFailed
from bpm.kernel.state import Question
from bpm.kernel.values import Json, Variables, clean
from bpm.kernel.vocabulary import HumanMode, LlmMode
from bpm.kernel.wording import quote
from bpm.runtime.host import storable
from bpm.tools.base import Tool

logger = logging.getLogger(__name__)


class Asks(Exception):
    """The agent cannot go on until a person has answered."""

    def __init__(self, question: Question) -> None:
        super().__init__(question.tool)
        self.question = question


class Toolkit:
    def __init__(self, charter: Charter, checkpoints: Checkpoints) -> None:
        self._checkpoints, self._conversation = checkpoints, checkpoints.conversation
        self._plans = charter.mode is LlmMode.PROGRESSIVE
        self._tools: dict[str, Tool | Builtin] = {}
        self._guarded: set[str] = set()
        for spec in map(specs.spelled_out, charter.tools):
            if spec.builtin and spec.builtin in ASKING:
                self._add(builtins.asking(spec.builtin))
                continue
            for tool in specs.toolbox_for(spec).tools(spec, checkpoints.job.tenant_id):
                self._add(tool)
                if spec.needs_approval:
                    self._guarded.add(tool.name)
        self.catalogue = "\n".join(f"- {t.name}: {t.description}" for t in self._tools.values())
        if self._plans:
            self._add(builtins.planning(list(self._tools)))
        if charter.routes:
            self._add(builtins.routing(charter.routes))

    def _add(self, tool: Tool | Builtin) -> None:
        if self._tools.setdefault(tool.name, tool) is not tool:
            raise Stopped(f"Two tools are called {quote(tool.name)}. Give one another `name`.")

    def offered(self) -> dict[str, Tool | Builtin]:
        if not self._plans:
            return self._tools
        wanted = {PLAN, ROUTE_TO, *(step.get("tool") for step in self._conversation.plan)}
        return {name: tool for name, tool in self._tools.items() if name in wanted}

    def declarations(self) -> list[Variables]:
        fields = ("name", "description", "parameters")
        return [
            {"type": "function", "function": {field: getattr(tool, field) for field in fields}}
            for tool in self.offered().values()
        ]

    def carry_out(self, call: Call) -> None:
        """Whatever is wrong with the call, the model is told, and nothing is run."""
        try:
            tool, arguments = self._read(call)
        except Invalid as refusal:
            self._end(call, error=storable(str(refusal)))
            return
        if isinstance(tool, Builtin):
            self._answer(call, arguments)
        elif tool.name in self._guarded and call.answer is None:
            raise Asks(Question(call.number, tool.name, HumanMode.APPROVAL, arguments=arguments))
        elif call.answer and not call.answer["approved"]:
            reason = call.answer["answer"]
            self._end(call, error=f"A person refused this call, so it was not run. {reason}")
        else:
            self._run(call, tool, arguments)

    def _read(self, call: Call) -> tuple[Tool | Builtin, Variables]:
        offered = self.offered()
        if not (tool := offered.get(call.name)):
            message = "There is no tool %(name)s for you now. You have: %(tools)s."
            raise Invalid(message, name=quote(call.name), tools=", ".join(offered) or "none")
        arguments = harness.parse(call.arguments or "{}", "The arguments")
        if not isinstance(arguments, dict):
            raise Invalid("The arguments must be a JSON object.")
        if faults := harness.schema_faults(tool.parameters, arguments):
            raise Invalid("The arguments are wrong. %(faults)s", faults=" ".join(faults))
        return tool, arguments

    def _answer(self, call: Call, arguments: Variables) -> None:
        if call.name == ROUTE_TO:
            self._end(call, result="Chosen.", route=arguments["activityId"], arguments=arguments)
        elif call.name == PLAN:
            steps = arguments["steps"]
            order = [step["tool"] for step in steps if "tool" in step]
            self._checkpoints.record("skill_match", skills=list(dict.fromkeys(order)))
            self._checkpoints.record("skill_orchestrate", order=order)
            self._checkpoints.record("skill_execution_plan", steps=steps)
            self._end(call, result="Planned. Go on.")
        elif call.answer is None:
            raise Asks(Question(call.number, call.name, ASKING[call.name], arguments["question"]))
        else:
            self._end(call, result=call.answer)
            self._advance(call)

    def _run(self, call: Call, tool: Tool, arguments: Variables) -> None:
        if call.begun and not tool.repeatable:
            message = (
                f"The tool {quote(tool.name)} was started, and its worker stopped before the "
                "result was kept. Check whether it took effect: trying again runs it again."
            )
            self._checkpoints.record("tool_call", **self._about(call, "interrupted", error=message))
            raise Stopped(message)
        self._checkpoints.save(("tool_call", self._about(call, "started", arguments=arguments)))
        started = time.monotonic()
        ending = self._perform(call, tool, clean(arguments))  # A copy: the tool may change it.
        for artifact in ending.pop("artifacts", ()):
            self._checkpoints.record("flow_artifact", artifactType="file", artifactData=artifact)
        self._end(call, **ending, durationMs=round((time.monotonic() - started) * 1000))
        if not call.failed:
            self._advance(call)

    def _perform(self, call: Call, tool: Tool, arguments: Variables) -> Variables:
        attempt = self._checkpoints.attempt(call.number)
        try:
            outcome = tool.call(arguments, attempt)
            kept = {"citations": outcome.citations, "artifacts": outcome.artifacts}
            ending: Variables = clean({"result": outcome.content, **kept}, "its result")
        except WorkFailed as failure:
            return {"error": storable(str(failure))}
        except Invalid as refusal:
            return {"error": storable(f"The tool ran, but {refusal}")}
        except Exception as error:
            logger.exception("The tool %s failed in instance %s", tool.name, attempt.instance_id)
            return {"error": f"The tool failed with {type(error).__name__}."}
        return ending

    def _planned(self, call: Call) -> int:
        """The number of the next step of the plan that uses this tool, or 0."""
        steps = list(enumerate(self._conversation.plan, 1))[self._conversation.steps_done :]
        return next((number for number, step in steps if step.get("tool") == call.name), 0)

    def _advance(self, call: Call) -> None:
        if number := self._planned(call):
            self._checkpoints.record("progress", done=number, total=len(self._conversation.plan))

    def _end(self, call: Call, **details: Json) -> None:
        self._checkpoints.record("tool_call", **self._about(call, "ended", **details))

    def _about(self, call: Call, phase: str, **details: Json) -> Variables:
        kind = tool.kind if (tool := self._tools.get(call.name)) else None
        about = {"phase": phase, "call": call.number, "toolName": call.name, "toolKind": kind}
        return about | details
