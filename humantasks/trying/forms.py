"""The real start form, with a requester and the results that a trial has asked for."""

from contextlib import suppress
from typing import Any

import msgspec
from django import forms
from django.utils.translation import gettext as _

from bpm.kernel.graph import Graph, Node
from bpm.kernel.values import Json, loads
from bpm.tenants.directory import Caller
from humantasks.forms.specs import Spec
from humantasks.forms.variables import VariablesForm
from humantasks.rules.field_rights import start_fields
from humantasks.trying.trial import Stop
from humantasks.wording import step_name

_RESULT = "result"


class TrialForm(VariablesForm):
    def __init__(self, graph: Graph, caller: Caller, data: Any = None) -> None:
        super().__init__(graph, {}, data, caller=caller)
        people = sorted((p.name, p.username) for p in caller.directory.people.values() if p.active)
        self.fields["requester"] = forms.ChoiceField(
            label=_("Requester"),
            choices=[(username, name or username) for name, username in people],
            initial=caller.username,
        )
        self.add_variables(start_fields(graph))


class Guess(forms.CharField):
    """A value that the form does not describe: a number, yes or no, or else a text."""

    def clean(self, value: Any) -> Json:
        text = super().clean(value)
        with suppress(msgspec.DecodeError, ArithmeticError, RecursionError):
            return loads({_("yes"): "true", _("no"): "false"}.get(text.lower(), text))
        return text


class ResultsForm(VariablesForm):
    """A field is named by its step's position and its variable, or by the position alone."""

    def __init__(self, graph: Graph, caller: Caller, data: Any = None) -> None:
        super().__init__(graph, {}, data, caller=caller, use_required_attribute=False)
        self._nodes = {f"{_RESULT}{n}": node for n, node in enumerate(graph.nodes.values())}
        for key in data or ():
            position, _dash, name = key.partition("-")
            if node := self._nodes.get(position):
                self._add(node, name)

    def ask(self, stop: Stop) -> None:
        nodes = self.graph.nodes
        for need in stop.needs:
            if need.variable:
                self._add(nodes[need.step], need.variable)
        if stop.ways and not all(need.variable for need in stop.needs):
            self._add(stop.node, "")

    def results(self) -> dict[str, Json]:
        results: dict[str, Json] = {}
        for key, value in self.cleaned_data.items():
            position, _dash, name = key.partition("-")
            if value not in (None, "", []):
                result = results.setdefault(self._nodes[position].id, {})
                if name:
                    result.setdefault("variables", {})[name] = value
                else:
                    result["route"] = value
        return results

    def _add(self, node: Node, name: str) -> None:
        position = next(key for key, other in self._nodes.items() if other is node)
        words = {"step": step_name(node)}
        if not name:
            targets = {
                e.target.id: step_name(e.target) for e in self.graph.edges if e.source is node
            }
            self.fields[position] = forms.ChoiceField(
                label=_("After “%(step)s” it goes to") % words,
                choices=[("", _("Not known")), *targets.items()],
                required=False,
            )
            return
        spec = Spec.of(self.graph, name, self.caller.directory)
        kind = spec.kind(None) if name in self.graph.fields else None
        field: forms.Field = Guess()
        if spec.choices:
            values = {str(value): value for value, _label in spec.choices}
            choices = [("", _("Not known")), *((str(v), label) for v, label in spec.choices)]
            field = forms.TypedChoiceField(choices=choices, coerce=values.get)
        elif kind == "boolean":
            field = forms.NullBooleanField()
        elif kind == "string":
            field = forms.CharField()
        field.required = False
        field.label = _("%(field)s after “%(step)s”") % {"field": spec.label, **words}
        self.fields[f"{position}-{name}"] = field
