"""Who acts for whom, and when. Call these inside the tenant's scope."""

from collections import defaultdict
from datetime import UTC, datetime

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from bpm.kernel.errors import Fault, Forbidden, Invalid, NotFound
from bpm.tenants.directory import Caller, locked_caller
from bpm.tenants.models import Membership, Substitution

# Well inside what a datetime holds, so that every time zone can show them.
_EARLIEST, _LATEST = datetime(1970, 1, 1, tzinfo=UTC), datetime(9999, 1, 1, tzinfo=UTC)


def standing() -> QuerySet[Substitution]:
    return Substitution.objects.filter(cancelled_at=None).select_related("person", "substitute")


def involving(username: str) -> QuerySet[Substitution]:
    return standing().filter(Q(person__username=username) | Q(substitute__username=username))


def visible(caller: Caller) -> QuerySet[Substitution]:
    return standing() if caller.person.sees_everything else involving(caller.username)


@transaction.atomic
def arrange(
    caller: Caller, username: str, substitute: str, start: datetime, end: datetime
) -> Substitution:
    """Asking twice for the same one gives the first."""
    check(caller, username, substitute, start, end)
    return standing().get_or_create(
        person=Membership.objects.get(username=username),
        substitute=Membership.objects.get(username=substitute),
        start=start,
        end=end,
        defaults={"created_by": caller.username},
    )[0]


def check(caller: Caller, username: str, substitute: str, start: datetime, end: datetime) -> None:
    """Holds the tenant's lock from here on, so two halves of a cycle cannot both pass."""
    caller = locked_caller(caller)
    _require_right(caller, username)
    faults = [
        Fault(place, _("No active person is called “%(name)s”.") % {"name": name})
        for place, name in (("username", username), ("substitute", substitute))
        if not caller.directory.active(name)
    ]
    faults += [
        Fault(place, _("Give a time with its zone, in a year from 1970 to 9998."))
        for place, instant in (("start", start), ("end", end))
        if timezone.is_naive(instant) or not _EARLIEST <= instant < _LATEST
    ]
    if not faults and end <= start:
        faults.append(Fault("end", _("The end must be after the start.")))
    if faults:
        raise Invalid.because(faults)
    acting = _chain(substitute, start, end)
    if username in acting:
        message = _("The tasks would come back to the person who is away. Choose someone else.")
        raise Invalid.because([Fault("substitute", message)])
    if caller.username in acting:
        raise Forbidden("An admin cannot make themselves someone's substitute. Ask that person.")


@transaction.atomic
def cancel(caller: Caller, substitution_id: int) -> None:
    caller = locked_caller(caller)
    found = visible(caller).filter(pk=substitution_id)
    if not (substitution := found.first()):
        raise NotFound("There is no such substitution.")
    _require_right(caller, substitution.person.username)
    cancel_all(found, caller.username)


def cancel_all(substitutions: QuerySet[Substitution], by: str) -> None:
    substitutions.update(cancelled_at=timezone.now(), cancelled_by=by)


def _require_right(caller: Caller, username: str) -> None:
    if caller.username != username and not caller.person.is_admin:
        raise Forbidden("Only the person who is away, or an admin, may do this.")


def _chain(substitute: str, start: datetime, end: datetime) -> set[str]:
    """The substitute, and all who would act in their place at some moment of this time."""
    covers = defaultdict(list)
    overlapping = standing().filter(start__lt=end, end__gt=start)
    for away, name, first, last in overlapping.values_list(
        "person__username", "substitute__username", "start", "end"
    ):
        covers[away].append((name, first, last))
    pending = [(substitute, start, end)]
    reached = set(pending)
    while pending:
        away, since, until = pending.pop()
        for name, first, last in covers[away]:
            link = (name, max(since, first), min(until, last))
            if link[1] < link[2] and link not in reached:
                reached.add(link)
                pending.append(link)
    return {link[0] for link in reached}
