"""The forms that move a request on or back."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from bpm.kernel import interventions, jumping
from bpm.kernel.values import Variables
from bpm.kernel.vocabulary import ActivityType, Decision, HumanMode, Mode, Operation, Reason
from bpm.runtime.journal import events_after
from humantasks.forms import questions
from humantasks.forms.operation import Button, OperationForm
from humantasks.forms.variables import PREFIX
from humantasks.rules import four_eyes, going_back
from humantasks.seen import SeenInstance, SeenTask
from humantasks.wording import HELPERS, REASONS, is_automatic, person_name, step_name

RECENT_EVENTS = 500


def _latest_comment(instance: SeenInstance, wanted: Callable[[Variables], bool]) -> str:
    """Only the journal has it. If it lies further back, the timeline still shows it."""
    first = max(0, instance.head.last_event - RECENT_EVENTS)
    for event in reversed(events_after(instance.id, first, RECENT_EVENTS)):
        if event.name == "human_operation" and wanted(event.data):
            return str(event.data["comment"])
    return ""


def _sends_back(deed: Variables) -> bool:
    """A SEND does so by a transition, as a rejection may."""
    return deed["operation"] in (Operation.RETURN, Operation.SEND)


class Send(OperationForm):
    operation, label, icon = Operation.SEND, _("Done"), "check"
    leads = True

    @classmethod
    def suits(cls, task: SeenTask | None) -> bool:
        return bool(task and not task.reason_code and not task.record.lender)

    def prepare(self, task: SeenTask) -> None:
        self.heading, self.explanation = step_name(task.node), _("It is your turn.")
        self.vouches = task.human_mode is not HumanMode.FORM
        if draft := task.draft:
            self.helper = HELPERS.get(draft.via) or person_name(self.instance, draft.by)
            self.suggested = draft.variables
            if draft.via in HELPERS and not draft.error:
                self.initial["comment"] = draft.comment
        if self.visit.question:
            self.explanation, self.quote = questions.in_words(task.question)
            self.needs_comment = task.human_mode is HumanMode.FORM
        else:
            self.add_editable(task)
            self.add_route(task.node.choices)
        self.keep_draft(task.id)
        if self.visit.resubmit:
            self.explanation = _("It was sent back to you. Change what is needed and submit it.")
            self.quote = _latest_comment(self.instance, _sends_back)
        if task.human_mode is HumanMode.APPROVAL:
            self.buttons = [
                Button(_("Approve"), "check", "primary", Decision.APPROVE),
                Button(_("Reject"), "x", "danger", Decision.REJECT),
            ]
        elif task.human_mode is HumanMode.FORM:
            self.buttons = [Button(_("Submit"), "send")]
        elif task.human_mode is HumanMode.DELEGATE and not task.record.given_by:
            self.explanation = _("Choose who does this, or do it yourself.")
        if self.data.get("decision") == Decision.REJECT:
            for field in self.fields.values():
                field.required = False  # Nobody has to complete what they turn down.

    def act(self) -> dict[str, Any]:
        decision = self.data.get("decision") or None
        edits: dict[str, Any] = {"variables": {}} if decision == Decision.REJECT else {}
        return super().act() | {"decision": decision} | edits


class Advise(OperationForm):
    operation, label, icon = Operation.SEND, _("Send advice"), "send"
    comment_label = _("Your advice")
    leads = vouches = True

    @classmethod
    def suits(cls, task: SeenTask | None) -> bool:
        return bool(task and task.record.lender)

    def prepare(self, task: SeenTask) -> None:
        lender = self.instance.task(task.record.lender).record
        asker = person_name(self.instance, lender.holder or lender.claimant)
        self.heading = _("%(name)s asks for your advice") % {"name": asker}
        self.explanation = _("The decision stays with %(name)s.") % {"name": asker}
        self.quote = _latest_comment(
            self.instance,
            lambda d: d.get("task") == lender.number and d.get("mode") == Mode.CONSULT,
        )
        if task.human_mode is HumanMode.APPROVAL:
            self.buttons = [
                Button(_("Recommend"), "thumbs-up", "primary", Decision.APPROVE),
                Button(_("Advise against"), "thumbs-down", "danger", Decision.REJECT),
            ]

    def act(self) -> dict[str, Any]:
        return super().act() | {"decision": self.data.get("decision") or None}


class SkipAhead(OperationForm):
    operation, label, icon = Operation.SPECIAL_SEND, _("Skip ahead"), "skip-forward"
    explanation = _("This completes your step, and skips those before the one that you choose.")
    comment_label, needs_comment, vouches = _("Reason"), True, True

    def prepare(self, task: SeenTask) -> None:
        targets = list(jumping.targets(self.instance.run, self.visit))
        kinds = (ActivityType.HUMAN, ActivityType.END, ActivityType.SUBPROCESS)
        known = [node for node in targets if node.type in kinds or is_automatic(node)]
        if known and task.node.config.special_send_targets is None:
            targets = known
        self.add_choice("target", _("Skip to"), {node.id: step_name(node) for node in targets})
        self.add_editable(task)
        if task.human_mode is HumanMode.APPROVAL:
            self.buttons = [Button(_("Approve and skip"), self.icon)]


class SendBack(OperationForm):
    operation, label, icon = Operation.RETURN, _("Send back"), "undo-2"
    explanation = _("The steps after the one that you choose are done again.")

    def prepare(self, task: SeenTask) -> None:
        targets = going_back.return_targets(self.instance.run, self.visit)
        default, graph = next(iter(targets), None), self.graph
        # Gateways and calculations mean nothing to the person choosing.
        choices = {
            node.id: _("The requester") if node is graph.start else step_name(node)
            for node in map(graph.nodes.__getitem__, targets)
            if node.id in (default, graph.start.id) or node.type is ActivityType.HUMAN
        }
        self.add_choice("target", _("Back to"), choices, default)


class Withdraw(OperationForm):
    operation, label, icon = Operation.WITHDRAW, _("Withdraw"), "rotate-ccw"

    def prepare(self, task: SeenTask) -> None:
        text = _("Your answer at “%(step)s” is taken back, and the step is open again.")
        self.explanation = text % {"step": step_name(task.node)}


class TryAgain(OperationForm):
    operation, label, icon = Operation.INTERVENE_EXCEPTION, _("Try again"), "refresh-cw"
    leads = True

    def prepare(self, task: SeenTask) -> None:
        stopped = self.visit.escalation
        assert stopped
        self.heading = _("“%(step)s” needs your help") % {"step": step_name(task.node)}
        self.explanation = REASONS[stopped.reason]
        # The message may quote any variable.
        self.cause = "" if self.instance.hidden else stopped.message
        short = stopped.reason in (Reason.NO_ASSIGNEE, Reason.EXPRESSION_ERROR)
        if short and task.node.type is ActivityType.HUMAN:
            barred = four_eyes.barred(self.instance.run, self.visit)
            if task.node.is_approval:
                barred.add(self.instance.caller.username)
            self.add_person(_("Give this step to"), lambda name: name not in barred, required=False)
        self.add_editable(task, optional=True)

    def variables(self) -> Variables:
        """A box that was left unticked is no correction, and must not make an approval lapse."""
        values = super().variables()
        return {name: values[name] for name in values if PREFIX + name in self.changed_data}

    def visible_fields(self) -> list[forms.BoundField]:
        return [field for field in super().visible_fields() if not field.name.startswith(PREFIX)]

    def corrections(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith(PREFIX)]


class GoOn(OperationForm):
    operation, label, icon = Operation.SEND, _("Go on"), "skip-forward"
    explanation = _("The request moves past the step that stopped, without trying it again.")
    vouches = True

    @classmethod
    def suits(cls, task: SeenTask | None) -> bool:
        return bool(task and task.reason_code)

    def prepare(self, task: SeenTask) -> None:
        visit = self.visit
        assert visit.escalation
        self.add_route(interventions.ways_on(self.instance.run, visit, visit.escalation) or ())
