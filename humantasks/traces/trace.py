"""One run of one agent, folded from its events."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from django.utils.formats import number_format
from django.utils.translation import gettext as _

from bpm.kernel.graph import Node
from bpm.kernel.state import Task, Visit
from bpm.kernel.values import Variables
from bpm.kernel.vocabulary import InstanceStatus, LlmMode
from humantasks import wording
from humantasks.seen import SeenInstance
from humantasks.traces import parts
from humantasks.traces.parts import Card, Words


@dataclass(frozen=True, slots=True)
class Span:
    """A call to the model or to a tool."""

    label: str
    milliseconds: int
    tokens: int | None = None
    cost: Decimal | None = None

    @property
    def time(self) -> str:
        return _("%(n)s s") % {"n": number_format(self.milliseconds / 1000, 2)}

    @property
    def price(self) -> str:
        return "" if self.cost is None else number_format(round(self.cost, 6).normalize())


@dataclass
class Trace:
    instance: SeenInstance
    node: Node
    number: int
    """Of its first event."""
    visit: int
    is_readable: bool
    is_whole: bool
    is_done: bool = False
    next_step: int = 1
    answer: str = ""
    entries: list[Words | Card] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    _calls: dict[int, Card] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return wording.step_name(self.node)

    @property
    def state(self) -> str:
        run = self.instance.run
        holders: list[Visit | Task] = [*run.live.values(), *run.state.tasks.values()]
        if self.is_done:
            return "done"
        if not (holder := next((h for h in holders if h.conversation == self.number), None)):
            return "stopped"
        if getattr(holder, "question", None) or run.state.status is InstanceStatus.SUSPENDED:
            return "waiting"
        return "working" if holder.job else "stopped"

    @property
    def cited(self) -> list[Variables]:
        """The passages that it found, and whose source its answer names."""
        found = (passage for card in self._calls.values() for passage in card.passages)
        said = parts.words(self.answer, self.node.config.output_schema)
        text = "\n".join([said.text, *(value for _label, value in said.rows)])
        # “page 12” does not name page 1.
        named = (p for p in found if re.search(re.escape(p["source"]) + r"(?![0-9A-Za-z])", text))
        return (
            list({passage["text"]: passage for passage in named}.values()) if self.is_done else []
        )

    @property
    def total(self) -> Span:
        costs = [span.cost for span in self.spans if span.tokens]
        known = [cost for cost in costs if cost is not None]
        return Span(
            _("In all"),
            sum(span.milliseconds for span in self.spans),
            sum(span.tokens or 0 for span in self.spans),
            sum(known, Decimal()) if costs and known == costs else None,
        )

    def hear(self, name: str, data: Variables) -> None:
        self.is_done |= data.get("phase") == "summary"
        if self.is_readable:
            if "promptTokens" in data:
                self._spend(name, data)
            self._tell(name, data)

    def _tell(self, name: str, data: Variables) -> None:
        match name, data.get("phase"):
            case "step", "reply":
                self.next_step, self.answer = data["step"] + 1, data["text"]
                if self.answer.strip():
                    self.entries.append(parts.words(self.answer, self.node.config.output_schema))
            case "step", "repair" if self.node.activity.llm_mode is not LlmMode.HARNESS:
                self.entries.append(parts.verdict(None, data["faults"]))
            case "harness_log", _phase:
                self.entries.append(parts.verdict(data["round"], data["faults"]))
            case "skill_execution_plan", _phase:
                goals = [f"{n}. {step['goal']}" for n, step in enumerate(data["steps"], 1)]
                self.entries.append(Card("list-ordered", _("Plan"), notes=goals))
            case "error", _phase:
                title, notes = _("The model did not answer"), [data["message"]]
                self.entries.append(Card("triangle-alert", title, tone="bad", notes=notes))
            case "tool_call", _phase if data["toolKind"] != "plan":
                parts.tell_call(card := self._card(data["call"]), data)
                if "durationMs" in data:
                    self.spans.append(Span(f"{card.title}: {card.subject}", data["durationMs"]))
            case "human_confirm", _phase:
                answerer = wording.person_name(self.instance, data.get("by"))
                parts.tell_question(self._card(data["call"]), data, answerer)

    def _card(self, call: int) -> Card:
        if call not in self._calls:
            self._calls[call] = Card("wrench", _("Tool"))
            self.entries.append(self._calls[call])
        return self._calls[call]

    def _spend(self, name: str, data: Variables) -> None:
        if name == "error":
            label = _("Failed call to %(model)s")
        elif data["phase"] == "compressed":
            label = _("Summary by %(model)s")
        else:
            label = _("Reply by %(model)s")
        tokens = data["promptTokens"] + data["completionTokens"]
        cost = None if data["cost"] is None else Decimal(data["cost"])
        self.spans.append(Span(label % data, data["durationMs"], tokens, cost))
