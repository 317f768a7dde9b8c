"""The field for attachments. A script uploads each file at once, and the form carries its id."""

from typing import Any

from bpm.tenants.directory import Caller
from humantasks.attachments import services
from humantasks.forms.widgets import Repeated, RepeatedField, entries


class FilesInput(Repeated):
    template_name = "forms/files.html"

    def __init__(self, caller: Caller, held: list[str]) -> None:
        super().__init__()
        self.caller, self.held = caller, held

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        ids = entries(value)
        files = services.for_form(self.caller, ids, self.held)
        return super().get_context(name, value, attrs) | {
            "files": [(pk, files.get(pk)) for pk in ids],
            "several": self.several,
            "max_bytes": services.MAX_BYTES,
            "too_large": services.too_large(),
        }


class FilesField(RepeatedField):
    def __init__(self, caller: Caller, *, several: bool, **options: Any) -> None:
        widget = FilesInput(caller, entries(options.get("initial")))
        super().__init__(widget, several=several, **options)
