from typing import Any
from uuid import uuid4

from django import forms
from django.utils.translation import gettext_lazy as _

from bpm.definitions import versions
from bpm.definitions.models import Process
from bpm.kernel.graph import Graph
from bpm.kernel.values import Json
from bpm.tenants.directory import Caller
from humantasks import inbox
from humantasks.forms.fields import LongText
from humantasks.forms.files import FilesField
from humantasks.forms.variables import StartForm
from scenegroups.chat.answers import Answer
from scenegroups.chat.models import Conversation, Mode

MAX_MESSAGE_LENGTH = 10_000
_EXAMPLES = {
    Mode.WORK: _("I need three days off from Monday"),
    Mode.BUILD: _("Travel requests: the manager approves, and finance too above 1,000"),
    Mode.DESIGN: _("Add a legal review after the manager"),
}


class MessageForm(forms.Form):
    """Its fields are named as the arguments of `say`."""

    key = forms.UUIDField(widget=forms.HiddenInput, initial=uuid4)
    message = LongText(label=_("Your message"), max_length=MAX_MESSAGE_LENGTH)

    def __init__(
        self, caller: Caller, conversation: Conversation, data: Any = None, **options: Any
    ) -> None:
        super().__init__(data, auto_id="say-%s", **options)
        mode, is_new = Mode(conversation.mode), not conversation.title
        if is_new:
            self.fields["message"].widget.attrs["placeholder"] = _EXAMPLES[mode]
        if mode is Mode.BUILD:
            label = _("A table or a document to start from")
            self.fields["file"] = FilesField(caller, several=False, label=label, required=False)
        if mode is Mode.DESIGN and is_new:
            drafts = Process.objects.exclude(process_def_id__in=inbox.unlisted).order_by("name")
            choices = {"": _("Choose…")} | {one.process_def_id: str(one) for one in drafts}
            self.fields["draft"] = forms.ChoiceField(label=_("Process"), choices=choices)
            self.order_fields(["draft"])


class OfferedForm(StartForm):
    """A process's ordinary start form, with the model's suggestions in it."""

    def __init__(self, graph: Graph, caller: Caller, answer: Answer, data: Any) -> None:
        super().__init__(graph, caller, data)
        # A draft that the person left under "New request" is neither shown nor lost.
        self.slot = None
        self.initial["key"] = answer.turn.instance_id
        self.suggested = _fitting(graph, answer.prefill.get("variables"))


def offered_form(caller: Caller, answer: Answer, data: Any = None) -> OfferedForm | None:
    """Whatever a flow names, only a process that the person may start now is offered."""
    wanted = answer.prefill.get("processDefId")
    if not wanted or answer.turn.request_id:
        return None
    for version in versions.open_to(caller.directory, caller.person):
        if version.process_def_id == wanted and wanted not in inbox.unlisted:
            return OfferedForm(version.graph, caller, answer, data)
    return None


def _fitting(graph: Graph, values: Json) -> dict[str, Json]:
    """A field can show only a value of its own kind, so the others are left to the person."""
    if not (graph.schema and isinstance(values, dict)):
        return {}
    faulty = {fault.place.partition(".")[0] for fault in graph.schema.faults(values, values)}
    return {name: value for name, value in values.items() if name not in faulty}
