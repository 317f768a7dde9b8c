"""What a caller may say about the activities and transitions in a picture."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from django.utils.translation import gettext_lazy as _


class State(StrEnum):
    DONE = "done"
    CURRENT = "current"
    SKIPPED = "skipped"
    FAILED = "failed"
    FAULT = "fault"
    ADDED = "added"
    REMOVED = "removed"
    CHANGED = "changed"
    ON_PATH = "on-path"


SIGNS = {
    State.DONE: ("check", _("Done")),
    State.CURRENT: ("play", _("In progress")),
    State.SKIPPED: ("skip-forward", _("Skipped")),
    State.FAILED: ("x", _("Failed")),
    State.FAULT: ("triangle-alert", _("Has a fault")),
    State.ADDED: ("plus", _("Added")),
    State.REMOVED: ("minus", _("Removed")),
    State.CHANGED: ("pencil", _("Changed")),
    State.ON_PATH: ("arrow-down", _("On the route")),
}
"""An icon and a word for each state, so that none depends on its colour."""


@dataclass(frozen=True, slots=True)
class Mark:
    state: State | None = None
    heat: Literal[1, 2, 3, 4, 5] | None = None
    badge: str = ""
    note: str = ""
    """Added to the tooltip and the accessible name."""
    link: str = ""


@dataclass(frozen=True, slots=True)
class Marks:
    activities: Mapping[str, Mark] = field(default_factory=dict)
    """By id."""
    transitions: Mapping[str | tuple[str, str], Mark] = field(default_factory=dict)
    """By place, such as `transitions/3`, or else by (source, target)."""
