"""The agent's loop. It looks only at the conversation, so it can begin again at any checkpoint."""

import time

import msgspec

from bpm.agents import compressor, context, harness
from bpm.agents.builtins import ROUTE_TO
from bpm.agents.calling import Toolkit
from bpm.agents.charter import Charter, Stopped
from bpm.agents.checkpoints import Checkpoints
from bpm.kernel.errors import Invalid
from bpm.kernel.values import Json, Variables, same
from bpm.kernel.vocabulary import LlmMode, Reason
from bpm.kernel.wording import quote
from bpm.llm import endpoints
from bpm.llm.errors import Cause, ModelError
from bpm.llm.replies import Hear, Reply, estimate_tokens

_RAW = ("model", "text", "toolCalls", "finishReason")


class Loop:
    def __init__(self, charter: Charter, checkpoints: Checkpoints) -> None:
        from bpm.llm.client import Model

        self.charter, self.checkpoints = charter, checkpoints
        self.conversation, self.record = checkpoints.conversation, checkpoints.record
        self.endpoint = endpoints.resolve(checkpoints.job.tenant_id, charter.settings.model)
        if charter.settings.cost_budget is not None and self.endpoint.prices is None:
            raise Stopped(f"`costBudget` needs the prices of the model “{self.endpoint.model}”.")
        self.model = Model(self.endpoint, charter.retries)
        self.toolkit = Toolkit(charter, checkpoints)

    def run(self) -> Variables:
        """The output. Raises Asks, Postponed or WorkFailed, and may leave events unsaved."""
        conversation = self.conversation
        if not same(conversation.brief, self.charter.brief):
            self.record("step", phase="context", brief=self.charter.brief)
        while True:
            if call := conversation.open_call:
                if call.name != ROUTE_TO:
                    self._check_allowance()  # Nothing is run whose result it could not read.
                self.toolkit.carry_out(call)
            elif (text := self._answer()) is None:
                self._think()
            elif output := self._judge(text):
                return self._conclude(output)

    def _answer(self) -> str | None:
        conversation = self.conversation
        if not (conversation.route and self.charter.ends_with_route):
            return conversation.answer
        last = conversation.turns[-1]
        chosen = [call for call in last.calls if call.name == ROUTE_TO and not call.failed]
        # It has yet to hear that a call beside its choice failed, or what a person said to one.
        blind = any(call.failed or call.answer for call in last.calls if call.name != ROUTE_TO)
        if blind or not chosen or last.notes:
            return conversation.answer
        given = harness.parse(chosen[-1].arguments, "The arguments").get("answer")
        # One that was only told to choose may have answered in the turn before.
        said = (turn.text for turn in reversed(conversation.turns) if turn.text)
        return str(given or next(said, conversation.route))

    def _judge(self, text: str) -> Variables | None:
        charter, conversation = self.charter, self.conversation
        output: Variables = {"result": text, "outputText": text}
        try:
            if charter.schema is not None:
                output["result"] = harness.parse(text, "The answer")
            faults = charter.judge(output) if text.strip() else ["The answer is empty."]
        except Invalid as refusal:
            faults = [str(refusal)]
        if charter.routes and conversation.route not in charter.routes:
            faults.append(f"Call `{ROUTE_TO}` with one of: {', '.join(charter.routes)}.")
        if charter.mode is LlmMode.HARNESS:
            number = conversation.spent.rounds + 1
            self.record("harness_log", round=number, passed=not faults, faults=faults)
        if faults:
            self.record("step", phase="repair", faults=faults)
        return None if faults else output

    def _check_allowance(self) -> None:
        if not (limit := self._limit_reached()):
            return
        conversation = self.conversation
        self._end_harness(passed=False)
        call, faults = conversation.open_call, conversation.faults
        cause = f" It still wanted to call {quote(call.name)}." if call else ""
        cause += f" The last fault: {' '.join(faults)}" if faults else ""
        raise Stopped(f"The agent reached its limit of {limit}.{cause}", Reason.STEP_LIMIT)

    def _limit_reached(self) -> str | None:
        charter, settings = self.charter, self.charter.settings
        now, then = self.conversation.spent, self.conversation.granted_at
        rounds = charter.max_rounds if charter.mode is LlmMode.HARNESS else None
        limits = (
            ("maxRounds", rounds, now.rounds - then.rounds),
            ("maxSteps", charter.max_steps, now.steps - then.steps),
            ("tokenBudget", settings.token_budget, now.tokens - then.tokens),
            ("costBudget", settings.cost_budget, now.cost - then.cost),
        )
        reached = (
            f"`{n}` ({most})" for n, most, used in limits if most is not None and used >= most
        )
        return next(reached, None)

    def _think(self) -> None:
        """One call to the model: for its next move or, if the prompt is too long, a summary."""
        self._check_allowance()
        charter, conversation = self.charter, self.conversation
        layers = context.assemble(charter, conversation, self.toolkit.catalogue)
        request: Variables = {"messages": layers.messages()}
        if tools := self.toolkit.declarations():
            request["tools"] = tools
        elif charter.schema and charter.schema.get("type") == "object":
            # Not beside tools, which many servers could then no longer call.
            wanted = {"name": "answer", "schema": charter.schema}
            request["response_format"] = {"type": "json_schema", "json_schema": wanted}
        if charter.settings.temperature is not None:
            request["temperature"] = charter.settings.temperature
        size, room = estimate_tokens(request), context.budget(charter, conversation)
        if size > room:
            self._compress(size, room)
        elif reply := self._call(request, size, self.checkpoints.stream):
            step = conversation.spent.steps + 1
            self.record("step", phase="reply", step=step, layers=layers.sizes(), **reply)

    def _compress(self, size: int, room: int) -> None:
        conversation = self.conversation
        total = len(conversation.turns)
        if conversation.summarised == total:
            limit = "the model takes" if conversation.too_long else f"`contextTokens` ({room})"
            raise Stopped(f"The prompt is too long: its {size} or so tokens are more than {limit}.")
        until = max(total - 1, conversation.summarised + 1)  # The last turn stays if it can.
        request = compressor.request(conversation, until, room)
        if reply := self._call(request, min(room, estimate_tokens(request)), None):
            summary = self._summary(until, reply.pop("text"), "RUNNING")
            self.record("step", phase="compressed", turns=until, summary=summary, **reply)

    def _call(self, request: Variables, size: int, hear: Hear | None) -> Variables | None:
        """None if the model found it too long, which has then lowered the context's budget."""
        self.checkpoints.save()
        reply, started = Reply(), time.monotonic()
        try:
            self.model.chat(request, reply, hear)
        except ModelError as error:
            failure = {"cause": error.cause, "message": str(error), "contextSize": size}
            self.record("error", **failure, **self._usage(reply, started))
            if error.cause is Cause.CONTEXT_TOO_LONG and size > context.LEAST_TOKENS:
                return None
            raise
        said = {"text": reply.text, "finishReason": reply.finish_reason}
        calls = msgspec.to_builtins(reply.tool_calls)
        return {**said, "toolCalls": calls, **self._usage(reply, started)}

    def _usage(self, reply: Reply, started: float) -> Variables:
        return {
            "model": self.endpoint.model,
            "promptTokens": reply.prompt_tokens,
            "completionTokens": reply.completion_tokens,
            "cost": self.endpoint.cost(reply.prompt_tokens, reply.completion_tokens),
            "durationMs": round((time.monotonic() - started) * 1000),
        }

    def _conclude(self, output: Variables) -> Variables:
        conversation, spent = self.conversation, self.conversation.spent
        self._end_harness(passed=True)
        if conversation.steps_done < (total := len(conversation.plan)):
            self.record("progress", done=total, total=total)
        text = compressor.closing_text(output["outputText"])
        summary = self._summary(len(conversation.turns), text, "COMPLETED")
        self.record("step", phase="summary", summary=summary)
        return output | {
            "rawResponse": {name: conversation.last_reply[name] for name in _RAW},
            "metrics": {
                "model": self.endpoint.model,
                "steps": spent.steps,
                "toolCalls": len(conversation.calls),
                "promptTokens": spent.prompt_tokens,
                "completionTokens": spent.completion_tokens,
                "totalTokens": spent.tokens,
                "cost": spent.cost if self.endpoint.prices else None,
                "durationMs": spent.milliseconds,
            },
            "citations": context.cited(conversation.turns),
            "artifacts": conversation.artifacts,
        }

    def _end_harness(self, *, passed: bool) -> None:
        if self.charter.mode is LlmMode.HARNESS:
            verdict = {"passed": passed, "round": self.conversation.spent.rounds + passed}
            self.record("harness_end", **verdict)
            if scene := self.charter.scene:
                self.record("scene_harness", scene=scene, **verdict)

    def _summary(self, until: int, text: str, status: str) -> Json:
        model = self.endpoint.model
        return compressor.summary(self.charter, self.checkpoints, model, until, text, status)
