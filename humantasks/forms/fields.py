"""The form field for each kind of variable. Fields only parse: the schema judges the value."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from bpm.kernel.values import Json
from bpm.tenants.directory import Caller
from humantasks.forms.files import FilesField
from humantasks.forms.numbers import Number
from humantasks.forms.people import PersonField
from humantasks.forms.specs import Spec


class LongText(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 3})

    def to_python(self, value: Any) -> str:
        """Browsers send CRLF, which would make an untouched text look changed."""
        return (super().to_python(value) or "").replace("\r\n", "\n")


class Lines(LongText):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(str, value)) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class Moment(forms.DateTimeField):
    widget = forms.DateTimeInput({"type": "datetime-local"})

    def prepare_value(self, value: Any) -> Any:
        """To the minute, also as the hidden initial value, or it would always look changed."""
        with suppress(TypeError, ValueError, OverflowError):
            moment = super().prepare_value(datetime.fromisoformat(value))
            return moment.isoformat(timespec="minutes")
        return value


def options_for(spec: Spec, value: Json, *, required: bool) -> dict[str, Any]:
    return {
        "label": spec.heading,
        "help_text": spec.rules.get("description", ""),
        "initial": value,
        "required": required,
    }


def field_for(spec: Spec, value: Json, caller: Caller, *, required: bool) -> forms.Field | None:
    """None for a nested value, which no single field can hold."""
    options = options_for(spec, value, required=required)
    if spec.is_file or spec.item.is_file:
        return FilesField(caller, several=not spec.is_file, **options)
    if spec.is_person or spec.item.is_person:
        return PersonField(caller.directory, several=not spec.is_person, **options)
    if spec.choices:
        choices = _choices(spec)
        choices["choices"].insert(0, ("", _("Choose…")))
        return forms.TypedChoiceField(empty_value=None, **choices, **options)
    match spec.kind(value):
        case "boolean":
            options["required"] = False  # Unticked is an answer too.
            return forms.BooleanField(**options)
        case "integer" | "number":
            return Number(spec.currency, **options)
        case "string":
            return _text_field(spec, options)
        case "array":
            return _list_field(spec.item, value or [], options)
    return None


def _choices(spec: Spec) -> dict[str, Any]:
    values = {str(value): value for value, _label in spec.choices}
    return {"choices": [(str(v), label) for v, label in spec.choices], "coerce": values.get}


def _text_field(spec: Spec, options: dict[str, Any]) -> forms.Field:
    match spec.rules.get("format"):
        case "date":
            return forms.DateField(widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"), **options)
        case "date-time":
            return Moment(**options)
        case "email":
            return forms.EmailField(empty_value=None, **options)
    is_long = spec.is_long or "\n" in str(options["initial"])
    return LongText(**options) if is_long else forms.CharField(**options)


def _list_field(item: Spec, entries: Json, options: dict[str, Any]) -> forms.Field | None:
    if item.choices:
        boxes = forms.CheckboxSelectMultiple
        return forms.TypedMultipleChoiceField(widget=boxes, **_choices(item), **options)
    if item.kind(next(iter(entries), "") if isinstance(entries, list) else "") == "string":
        options["help_text"] = options["help_text"] or _("One on each line.")
        return Lines(**options)
    return None
