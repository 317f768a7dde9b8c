"""What a whole form and a table's row share: a field for each value, and what was changed."""

from typing import Any

from django import forms

from bpm.kernel.values import Variables
from humantasks.forms.specs import Spec

PREFIX = "var-"
"""Keeps a variable called `comment` apart from the form's own field."""


class ValuesForm(forms.Form):
    def __init__(self, stored: Variables, data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        self.stored = stored

    def add_field(self, spec: Spec, field: forms.Field) -> None:
        # What was shown travels with the form, so an old page undoes nobody's change.
        field.show_hidden_initial = spec.name in self.stored
        self.fields[PREFIX + spec.name] = field

    def variables(self) -> Variables:
        """What the person filled in or changed."""
        values = {}
        for key, value in self.cleaned_data.items():
            if (name := key.removeprefix(PREFIX)) == key:
                continue
            if key in self.changed_data if name in self.stored else value not in (None, "", []):
                values[name] = value
        return values
