"""The inbox and a person's own requests. A page costs the same queries however long it is."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from django.http import HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe
from django_stubs_ext import StrOrPromise

from bpm.tenants.access import CallerRequest, member_required
from bpm.tenants.directory import Caller
from humantasks import inbox, wording
from humantasks.pages.facts import key_facts
from humantasks.pages.frame import show, whole_number
from humantasks.seen import SeenInstance

PAGE_SIZE = 25


class Row:
    def __init__(
        self, key: str, instance: SeenInstance, label: wording.Label, at: datetime
    ) -> None:
        self.id, self.label, self.at = key, label, at
        self.url = reverse("request", args=[instance.id])
        self.title = instance.title
        self.requester = wording.person_name(instance, instance.head.requester)
        own = instance.head.requester == instance.caller.username
        origin = wording.process_name(instance) if own else self.requester
        self.about = " · ".join([origin, *key_facts(instance)])
        self.age = age(at)


def age(moment: datetime) -> str:
    minutes = int((timezone.now() - moment).total_seconds() // 60)
    if minutes < 1:
        return gettext("now")
    if minutes < 60:
        return gettext("%(n)d min") % {"n": minutes}
    if minutes < 24 * 60:
        return gettext("%(n)d h") % {"n": minutes // 60}
    return gettext("%(n)d d") % {"n": minutes // (24 * 60)}


def _to_do(caller: Caller, window: slice) -> list[Row]:
    rows = inbox.to_do(caller).order_by("-opened_at", "-pk")[window]
    tasks = inbox.seen_tasks(caller, rows)
    return [Row(t.id, t.instance, wording.to_do(t), t.record.opened_at) for t in tasks]


def _done(caller: Caller, window: slice) -> list[Row]:
    tasks = inbox.seen_tasks(caller, inbox.done(caller).order_by("-closed_at", "-pk")[window])
    return [
        Row(t.id, t.instance, wording.deed(t), t.record.closed_at or t.record.opened_at)
        for t in tasks
    ]


def _requests(caller: Caller, window: slice) -> list[Row]:
    found = inbox.seen_instances(caller, inbox.requests(caller).order_by("-started_at")[window])
    return [Row(one.id, one, wording.status_of(one), one.head.started_at) for one in found]


@dataclass(frozen=True, slots=True)
class Listing:
    name: str
    route: str
    section: str
    """Listings of one section are its tabs."""
    heading: StrOrPromise
    label: StrOrPromise
    rows: Callable[[Caller, slice], list[Row]]
    empty_icon: str
    empty_heading: StrOrPromise
    empty_text: StrOrPromise


LISTINGS = [
    Listing(
        name="inbox",
        route="",
        section="inbox",
        heading=_("Inbox"),
        label=_("To do"),
        rows=_to_do,
        empty_icon="check-check",
        empty_heading=_("You are all caught up"),
        empty_text=_("When something needs you, it appears here by itself."),
    ),
    Listing(
        name="done",
        route="done",
        section="inbox",
        heading=_("Inbox"),
        label=_("Done"),
        rows=_done,
        empty_icon="archive",
        empty_heading=_("Nothing done yet"),
        empty_text=_("What you approve, reject or complete is kept here."),
    ),
    Listing(
        name="my-requests",
        route="requests",
        section="requests",
        heading=_("My requests"),
        label=_("All"),
        rows=_requests,
        empty_icon="send",
        empty_heading=_("You have made no requests"),
        empty_text=_("Start one with “New request”, and follow here who has it."),
    ),
]


@require_safe
@member_required
def list_page(request: CallerRequest, listing: Listing) -> HttpResponse:
    number = whole_number(request.GET.get("page")) or 1
    first = (number - 1) * PAGE_SIZE
    # One row more than fits tells whether there is another page, with no count.
    rows = listing.rows(request.caller, slice(first, first + PAGE_SIZE + 1))
    older = number + 1 if len(rows) > PAGE_SIZE else None
    context = {
        "section": listing.section,
        "listing": listing,
        "tabs": [tab for tab in LISTINGS if tab.section == listing.section],
        "page": {"number": number, "rows": rows[:PAGE_SIZE], "newer": number - 1, "older": older},
    }
    return show(request, "pages/list.html", context, update="pages/list_update.html")


@require_safe
@member_required
def inbox_count(request: CallerRequest) -> HttpResponse:
    return show(request, "pages/count.html", {})
