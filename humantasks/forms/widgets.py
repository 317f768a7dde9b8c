from typing import Any

from django import forms
from django.template.loader import render_to_string
from django.utils.safestring import SafeString


class Drawn(forms.Widget):
    """A widget whose template lies with the pages', where Django's form renderer does not look."""

    template_name: str

    def render(
        self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None
    ) -> SafeString:
        return render_to_string(self.template_name, self.get_context(name, value, attrs))


class Repeated(Drawn):
    """Its value is one text or, if `several`, a list of them."""

    several = False

    def format_value(self, value: Any) -> Any:
        return entries(value)

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        return data.getlist(name) if self.several else data.get(name)


def entries(value: Any) -> list[str]:
    texts = value if isinstance(value, list) else [value]
    return list(dict.fromkeys(str(text).strip() for text in texts if text and str(text).strip()))


class RepeatedField(forms.Field):
    def __init__(self, widget: Repeated, *, several: bool, **options: Any) -> None:
        self.several = widget.several = several
        if several:
            self.hidden_widget = forms.MultipleHiddenInput
        super().__init__(widget=widget, **options)

    def to_python(self, value: Any) -> Any:
        values = list(dict.fromkeys(map(self.read, entries(value))))
        return values if self.several else next(iter(values), None)

    def read(self, text: str) -> str:
        return text

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(initial or [] if self.several else initial, data)
