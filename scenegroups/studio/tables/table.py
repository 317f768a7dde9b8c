"""A table's columns as the fields of a form."""

import keyword
import re
import unicodedata
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from bpm.kernel.errors import Invalid
from bpm.kernel.values import Variables

_TAKEN_IN_EXPRESSIONS = {"item", "index", "output", "steps", "true", "false", "null"}


@dataclass(slots=True)
class Table:
    title: str
    fields: Variables = field(default_factory=dict)
    required: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What was left out."""

    def add(self, column: str, rules: Variables, *, required: bool) -> None:
        name = _variable(column)
        if name in self.fields:
            raise Invalid(_("Two columns are called “%(name)s”. Rename one."), name=column)
        self.fields[name] = rules
        if required:
            self.required.append(name)

    def form(self) -> Variables:
        return {"type": "object", "required": self.required, "properties": self.fields}


def _variable(column: str) -> str:
    """A name that an expression can read."""
    name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", column).lower()).strip("_")
    fits = name.isidentifier() and not keyword.iskeyword(name)
    return name if fits and name not in _TAKEN_IN_EXPRESSIONS else f"the_{name}"
