"""Forms whose fields come from a process's schema."""

from collections.abc import Iterable
from typing import Any
from uuid import uuid4

from django import forms
from django.utils.translation import gettext

from bpm.kernel.errors import Invalid, Refusal
from bpm.kernel.graph import Graph
from bpm.kernel.values import Variables
from humantasks.forms.fields import field_for
from humantasks.forms.specs import Spec
from humantasks.rules.field_rights import start_fields

PREFIX = "var-"
"""Keeps a variable called `comment` apart from the form's own field."""


def explain(refusal: Refusal) -> str:
    template = gettext(refusal.template)
    return template % refusal.values if refusal.values else template


class VariablesForm(forms.Form):
    def __init__(self, graph: Graph, stored: Variables, data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        self.graph = graph
        self.stored = stored

    def add_variables(self, names: Iterable[str], *, optional: bool = False) -> None:
        required = () if optional else (self.graph.definition.variables or {}).get("required", ())
        for name in names:
            spec = Spec.of(self.graph, name)
            value = self.stored.get(name, spec.rules.get("default"))
            if field := field_for(spec, value, required=name in required):
                # What was shown travels with the form, so an old page undoes nobody's change.
                field.show_hidden_initial = name in self.stored
                self.fields[PREFIX + name] = field

    def variables(self) -> Variables:
        """What the person filled in or changed."""
        values = {}
        for key, value in self.cleaned_data.items():
            if (name := key.removeprefix(PREFIX)) == key:
                continue
            if key in self.changed_data if name in self.stored else value not in (None, "", []):
                values[name] = value
        return values

    def refuse(self, refusal: Invalid) -> None:
        """Put each fault beside its field."""
        if not refusal.faults:
            self.add_error(None, explain(refusal))
        for fault in refusal.faults:
            name = fault.place.partition(".")[0]
            keys = [
                key for key in (PREFIX + fault.place, PREFIX + name, name) if key in self.fields
            ]
            if keys or not name:
                self.add_error(next(iter(keys), None), fault.message)
            else:
                self.add_error(None, f"{Spec.of(self.graph, name).label}: {fault.message}")


class StartForm(VariablesForm):
    key = forms.UUIDField(widget=forms.HiddenInput, initial=uuid4)
    """The same form sent twice starts one request."""

    def __init__(self, graph: Graph, data: Any = None) -> None:
        super().__init__(graph, {}, data)
        self.add_variables(start_fields(graph))
