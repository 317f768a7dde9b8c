"""What a person asks for, checked for its shape."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated, Any

import msgspec

from bpm.kernel.errors import Fault, Invalid
from bpm.kernel.values import Variables, clean
from bpm.kernel.vocabulary import Decision, Mode, Operation

MAX_COMMENT_LENGTH = 4000


class Act(msgspec.Struct, forbid_unknown_fields=True):
    operation: Operation
    decision: Decision | None = None
    variables: Variables = {}
    route: str | None = None
    target: str | None = None
    to: str | None = None
    mode: Mode | None = None
    skill_id: str | None = msgspec.field(default=None, name="skillId")
    comment: Annotated[str, msgspec.Meta(max_length=MAX_COMMENT_LENGTH)] = ""


_ENUMS: dict[str, type[StrEnum]] = {"operation": Operation, "decision": Decision, "mode": Mode}
_SPELLINGS = {field: {word.lower(): word for word in enum} for field, enum in _ENUMS.items()}


def act_from(fields: Mapping[str, Any]) -> Act:
    """Enum values are read in any letter case, and a null is the same as leaving a field out."""
    given = clean({name: value for name, value in fields.items() if value is not None}, "The input")
    for field, words in _SPELLINGS.items():
        if field in given:
            if not (word := words.get(str(given[field]).lower())):
                raise invalid(
                    field,
                    "“%(word)s” is not one of %(choices)s.",
                    word=given[field],
                    choices=", ".join(words.values()),
                )
            given[field] = word
    try:
        return msgspec.convert(given, Act)
    except msgspec.ValidationError as error:
        message, _, place = str(error).partition(" - at `$.")
        raise invalid(place.rstrip("`"), "%(cause)s.", cause=message) from None


def invalid(field: str, template: str, /, **values: object) -> Invalid:
    return Invalid.because([Fault.worded(field, template, **values)])
