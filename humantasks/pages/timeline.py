"""Who did what to a request. The journal is read from its end, one page at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from heapq import merge
from operator import attrgetter

from django.urls import reverse
from django.utils.translation import gettext as _

from bpm.runtime.journal import Event, events_after
from humantasks import wording
from humantasks.pages.entries import Entry, entry_for
from humantasks.seen import SeenInstance

MOST_ENTRIES = 60
MOST_EVENTS = 3000
BATCH = 500


@dataclass(frozen=True, slots=True)
class Timeline:
    entries: list[Entry]
    """Oldest first."""
    earlier: int
    """The last event that was left for an earlier page, or 0."""
    is_latest: bool


def timeline(instance: SeenInstance, until: int | None = None) -> Timeline:
    last = min(until or instance.head.last_event, instance.head.last_event)
    entries: list[Entry] = []
    earlier = last
    for event in _backwards(instance, last):
        if entry := entry_for(instance, event):
            if entries and replace(entries[-1], at=entry.at, times=1) == entry:
                entries[-1].times += 1
            elif len(entries) == MOST_ENTRIES:
                break
            else:
                entries.append(entry)
        earlier = event.number - 1
    is_latest = last == instance.head.last_event
    merged = merge(reversed(entries), _calls(instance) if is_latest else (), key=attrgetter("at"))
    return Timeline(list(merged), earlier, is_latest)


def _backwards(instance: SeenInstance, last: int) -> Iterator[Event]:
    for end in range(last, max(0, last - MOST_EVENTS), -BATCH):
        size = min(BATCH, end)
        yield from reversed(events_after(instance.id, end - size, size))


def _calls(instance: SeenInstance) -> Iterator[Entry]:
    for child in instance.children:
        node = instance.node(child.called_at)
        text = (
            _("Handed over to “%(title)s”") if node.config.hand_over else _("Started “%(title)s”")
        )
        status = wording.status_of(child)
        yield Entry(
            text % {"title": child.title},
            "corner-down-right",
            status.tone,
            step=str(status.text),
            at=child.head.started_at,
            link=reverse("request", args=[child.id]),
        )
