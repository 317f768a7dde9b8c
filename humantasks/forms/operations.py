"""One form for each thing that a person can do to a request. `FORMS` is the operation bar."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from django import forms
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from bpm.kernel import interventions
from bpm.kernel.graph import Edge
from bpm.kernel.state import Visit
from bpm.kernel.values import Variables
from bpm.kernel.vocabulary import ActivityType, Decision, HumanMode, Operation, Reason
from humantasks.forms.fields import LongText
from humantasks.forms.variables import PREFIX, VariablesForm
from humantasks.rules import field_rights, four_eyes, going_back
from humantasks.rules.acts import MAX_COMMENT_LENGTH
from humantasks.seen import SeenInstance, SeenTask
from humantasks.wording import REASONS, step_name


@dataclass(frozen=True, slots=True)
class Button:
    label: StrOrPromise
    icon: str
    style: str = "primary"
    decision: str = ""


class OperationForm(VariablesForm):
    """Its own fields are named as those of `Act`."""

    operation: ClassVar[Operation]
    label: ClassVar[StrOrPromise]
    icon: ClassVar[str]
    explanation: StrOrPromise = ""
    leads = False
    """Whether it lies open on the page. The others open in a dialog."""
    needs_reason = False

    def __init__(self, instance: SeenInstance, task: SeenTask | None, data: Any = None) -> None:
        self.instance, self.task = instance, task
        self.key = f"{self.operation.lower()}-{task.record.number if task else 0}"
        graph = instance.published.graph
        super().__init__(graph, instance.variables, data, auto_id=f"{self.key}-%s")
        self.heading, self.buttons = self.label, [Button(self.label, self.icon)]
        if task:
            self.prepare(task, instance.run.live[task.record.visit])
        self.fields["comment"] = LongText(
            label=_("Reason") if self.needs_reason else _("Comment"),
            required=self.needs_reason,
            max_length=MAX_COMMENT_LENGTH,
            widget=forms.Textarea(attrs={"rows": 2}),
        )

    @classmethod
    def suits(cls, task: SeenTask | None) -> bool:
        return True

    def prepare(self, task: SeenTask, visit: Visit) -> None:
        """Add the fields that depend on the task."""

    def act(self) -> dict[str, Any]:
        own = {k: v for k, v in self.cleaned_data.items() if v and not k.startswith(PREFIX)}
        return {"operation": self.operation, "variables": self.variables(), **own}

    def add_editable(self, task: SeenTask, *, optional: bool = False) -> None:
        names = field_rights.editable(self.graph, task.record)
        if names is None:
            names = list(self.graph.fields | self.stored)
        self.add_variables((n for n in names if n not in self.instance.hidden), optional=optional)

    def add_route(self, ways: Iterable[Edge]) -> None:
        choices = {edge.target.id: edge.name or step_name(edge.target) for edge in ways}
        if len(choices) > 1:
            self.fields["route"] = forms.ChoiceField(
                label=_("Where does it go next?"), choices=choices, widget=forms.RadioSelect
            )


class Send(OperationForm):
    operation, label, icon = Operation.SEND, _("Done"), "check"
    leads = True

    @classmethod
    def suits(cls, task: SeenTask | None) -> bool:
        return bool(task and not task.reason_code)

    def prepare(self, task: SeenTask, visit: Visit) -> None:
        self.heading, self.explanation = step_name(task.node), _("It is your turn.")
        self.add_editable(task)
        self.add_route(task.node.choices)
        if visit.resubmit:
            self.explanation = _("It was sent back to you. Change what is needed and submit it.")
        if task.human_mode is HumanMode.APPROVAL:
            self.buttons = [
                Button(_("Approve"), "check", "primary", Decision.APPROVE),
                Button(_("Reject"), "x", "danger", Decision.REJECT),
            ]
        elif task.human_mode is HumanMode.FORM:
            self.buttons = [Button(_("Submit"), "send")]
        if self.data.get("decision") == Decision.REJECT:
            for field in self.fields.values():
                field.required = False  # Nobody has to complete what they turn down.

    def act(self) -> dict[str, Any]:
        decision = self.data.get("decision") or None
        edits: dict[str, Any] = {"variables": {}} if decision == Decision.REJECT else {}
        return super().act() | {"decision": decision} | edits


class TryAgain(OperationForm):
    operation, label, icon = Operation.INTERVENE_EXCEPTION, _("Try again"), "refresh-cw"
    leads = True

    def prepare(self, task: SeenTask, visit: Visit) -> None:
        assert visit.escalation
        reason = visit.escalation.reason
        self.heading = _("“%(step)s” needs your help") % {"step": step_name(task.node)}
        self.explanation = REASONS[reason]
        # The message may quote any variable.
        self.cause = "" if self.instance.hidden else visit.escalation.message
        short = reason in (Reason.NO_ASSIGNEE, Reason.EXPRESSION_ERROR)
        if short and task.node.type is ActivityType.HUMAN:
            self._add_person(visit)
        self.add_editable(task, optional=True)

    def _add_person(self, visit: Visit) -> None:
        barred = four_eyes.barred(self.instance.run, visit)
        people = sorted(self.instance.caller.directory.people.values(), key=lambda p: p.name)
        choices = {p.username: p.name for p in people if p.active and p.username not in barred}
        self.fields["to"] = forms.ChoiceField(
            label=_("Give this step to"), choices={"": _("Choose…"), **choices}, required=False
        )

    def variables(self) -> Variables:
        """A box that was left unticked is no correction, and must not make an approval lapse."""
        values = super().variables()
        return {name: values[name] for name in values if PREFIX + name in self.changed_data}

    def visible_fields(self) -> list[forms.BoundField]:
        return [field for field in self if not field.name.startswith(PREFIX)]

    def corrections(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith(PREFIX)]


class GoOn(OperationForm):
    operation, label, icon = Operation.SEND, _("Go on"), "skip-forward"
    explanation = _("The request moves past the step that stopped, without trying it again.")

    @classmethod
    def suits(cls, task: SeenTask | None) -> bool:
        return bool(task and task.reason_code)

    def prepare(self, task: SeenTask, visit: Visit) -> None:
        assert visit.escalation
        self.add_route(interventions.ways_on(self.instance.run, visit, visit.escalation) or ())


class SendBack(OperationForm):
    operation, label, icon = Operation.RETURN, _("Send back"), "undo-2"
    explanation = _("The steps after the one that you choose are done again.")

    def prepare(self, task: SeenTask, visit: Visit) -> None:
        targets = going_back.return_targets(self.instance.run, visit)
        default, graph = next(iter(targets), None), self.graph
        # Gateways and calculations mean nothing to the person choosing.
        choices = {
            node.id: _("The requester") if node is graph.start else step_name(node)
            for node in map(graph.nodes.__getitem__, targets)
            if node.id in (default, graph.start.id) or node.type is ActivityType.HUMAN
        }
        self.fields["target"] = forms.ChoiceField(
            label=_("Back to"), choices=choices, initial=default, widget=forms.RadioSelect
        )


class Hold(OperationForm):
    operation, label, icon = Operation.PAUSE, _("Put on hold"), "pause"
    explanation = _("Nothing happens to the request until it is resumed.")


class Resume(OperationForm):
    operation, label, icon = Operation.RESUME, _("Resume"), "play"
    explanation = _("The request is on hold. It goes on from where it stopped.")
    leads = True


class Cancel(OperationForm):
    operation, label, icon = Operation.TERMINATE, _("Cancel request"), "ban"
    explanation = _("This ends the request for everyone, and cannot be undone.")
    needs_reason = True


FORMS: list[type[OperationForm]] = [Send, TryAgain, GoOn, SendBack, Resume, Hold, Cancel]
