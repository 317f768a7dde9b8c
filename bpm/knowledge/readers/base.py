from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from bpm.knowledge.passages import Section

MAX_CHARACTERS = 3_000_000


class Unreadable(Exception):
    """Says why, in the reader's language."""


@dataclass(frozen=True, slots=True)
class Reading:
    sections: list[Section]
    scanned_pages: list[int] = field(default_factory=list)


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        message = _("It has more than %(limit)s characters. Split it.")
        raise Unreadable(message % {"limit": f"{MAX_CHARACTERS:,}"})
