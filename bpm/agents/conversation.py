"""An agent's whole state, as a fold of its events.

A running agent changes it only by recording an event, so one that is resumed has the same state.
"""

from dataclasses import dataclass, field, replace
from decimal import Decimal

from bpm.kernel.values import Variables, dumps
from bpm.llm.errors import Cause

DATA_CHANGED = "The task or its data has changed. Go by what the first message says now."


@dataclass(slots=True)
class Call:
    number: int
    id: str
    name: str
    arguments: str
    begun: bool = False
    reported: bool = False
    """Whether people have been told that it began, and may have taken effect."""
    answer: Variables | None = None
    """A person's: `by`, `approved` and `answer`."""
    told: str | None = None
    """The result as the model reads it, once there is one."""
    failed: bool = False
    citations: list[Variables] = field(default_factory=list)


@dataclass(slots=True)
class Turn:
    """One reply, the results of its calls, and what the model was told after them."""

    text: str
    calls: list[Call]
    notes: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Spent:
    steps: int = 0
    rounds: int = 0
    """Answers that were sent back."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: Decimal = Decimal()
    milliseconds: int = 0

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


class Conversation:
    def __init__(self) -> None:
        self.brief: Variables | None = None
        self.turns: list[Turn] = []
        self.calls: list[Call] = []
        self.spent = Spent()
        self.granted_at = Spent()
        """What had been spent when the present allowance began."""
        self.last_reply: Variables = {}
        self.faults: list[str] = []
        """Of the last answer or call."""
        self.errors: list[str] = []
        self.route: str | None = None
        self.plan: list[Variables] = []
        self.steps_done = 0
        self.artifacts: list[Variables] = []
        self.summary: Variables | None = None
        self.summarised = 0
        """How many turns the summary stands for."""
        self.too_long: int | None = None
        """The size of the last prompt that the model refused for its length."""

    @property
    def open_call(self) -> Call | None:
        calls = self.turns[-1].calls if self.turns else []
        return next((call for call in calls if call.told is None), None)

    @property
    def answer(self) -> str | None:
        """The last reply, if it called no tool and has not been sent back."""
        last = self.turns[-1] if self.turns else None
        return last.text if last and not (last.calls or last.notes) else None

    def apply(self, name: str, data: Variables) -> None:
        spent = self.spent
        spent.prompt_tokens += data.get("promptTokens", 0)
        spent.completion_tokens += data.get("completionTokens", 0)
        spent.cost += data.get("cost") or 0
        spent.milliseconds += data.get("durationMs", 0)
        match name, data.get("phase"):
            case "step", _:
                self._step(data)
            case "tool_call", "started":
                self.calls[data["call"] - 1].begun = True
            case "tool_call", "interrupted":
                self.calls[data["call"] - 1].reported = True
            case "tool_call", "ended":
                self._ended(self.calls[data["call"] - 1], data)
            case "human_confirm", "answered":
                answer = {key: data[key] for key in ("by", "approved", "answer")}
                self.calls[data["call"] - 1].answer = answer
            case "flow_artifact", _:
                self.artifacts.append(data["artifactData"])
            case "skill_execution_plan", _:
                self.plan, self.steps_done = data["steps"], 0
            case "progress", _:
                self.steps_done = data["done"]
            case "error", _:
                self._failed(data)

    def _step(self, data: Variables) -> None:
        match data["phase"]:
            case "context":
                self._briefed(data["brief"])
            case "reply":
                self._replied(data)
            case "repair":
                self.faults = data["faults"]
                self.spent.rounds += 1
                listed = "".join(f"\n- {fault}" for fault in self.faults)
                self.turns[-1].notes.append(f"That answer cannot be used. Correct it:{listed}")
            case "compressed":
                self.summary, self.summarised = data["summary"], data["turns"]

    def _briefed(self, brief: Variables) -> None:
        earlier, self.brief = self.brief, brief
        if earlier is None:
            return
        if earlier["allowance"] != brief["allowance"]:
            self.granted_at, self.too_long, self.faults = replace(self.spent), None, []
            if (call := self.open_call) and call.reported:
                call.begun = call.reported = False  # Whoever intervened has said to run it again.
        if self.turns and earlier | {"allowance": brief["allowance"]} != brief:
            self.turns[-1].notes.append(DATA_CHANGED)
            self.route = None

    def _replied(self, data: Variables) -> None:
        numbered = enumerate(data["toolCalls"], len(self.calls) + 1)
        calls = [Call(n, c["id"] or f"call_{n}", c["name"], c["arguments"]) for n, c in numbered]
        self.calls += calls
        self.turns.append(Turn(data["text"], calls))
        self.spent.steps += 1
        self.last_reply = data

    def _ended(self, call: Call, data: Variables) -> None:
        call.failed, call.citations = "error" in data, data.get("citations", [])
        content = {"error": data["error"]} if call.failed else data["result"]
        call.told = content if isinstance(content, str) else dumps(content).decode()
        self.faults = [data["error"]] if call.failed else []
        self.route = data.get("route", self.route)

    def _failed(self, data: Variables) -> None:
        self.errors.append(data["message"])
        if data["cause"] == Cause.CONTEXT_TOO_LONG:
            self.too_long = data["contextSize"]
