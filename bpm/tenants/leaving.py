"""People leave, or leave a role. Call these in the tenant's scope, in the change's transaction."""

from collections.abc import Callable, Mapping
from functools import partial

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from bpm.kernel.errors import Fault, Forbidden, Invalid
from bpm.tenants import substitutions
from bpm.tenants.directory import Caller, locked_caller
from bpm.tenants.models import ApiToken, Handover, Membership

on_handover: list[Callable[[int], None]] = []
"""Called with the tenant's id once a Handover has committed. The row is what makes it certain."""


@transaction.atomic
def deactivate(caller: Caller, usernames: list[str], successor: str = "") -> None:
    caller = locked_caller(caller)
    caller.require_admin()
    if caller.username in usernames:
        raise Forbidden("You would lock yourself out. Ask another admin to make this change.")
    stays = successor not in usernames and bool(caller.directory.active(successor))
    if problem := unfit_successor(successor, stays=stays, by=caller.username):
        raise Invalid.because([Fault("successor", problem)])
    leavers = [name for name in usernames if caller.directory.active(name)]
    see_off(dict.fromkeys(leavers, successor), caller.username)


def unfit_successor(successor: str, *, stays: bool, by: str) -> str | None:
    if successor and not stays:
        return _("The successor must be an active person who is not leaving.")
    if successor and successor == by:
        return _("Nobody may give tasks to themselves. Choose someone else.")
    return None


def see_off(successors: Mapping[str, str], by: str) -> None:
    """Deactivate each leaver. Their tokens and substitutions do not come back if they do."""
    leavers = Membership.objects.filter(username__in=successors)
    leavers.update(is_active=False)
    ApiToken.objects.filter(membership__in=leavers).delete()
    theirs = substitutions.standing().filter(Q(person__in=leavers) | Q(substitute__in=leavers))
    substitutions.cancel_all(theirs.filter(end__gt=timezone.now()), by)
    _note(successors, by)


def review_roles(by: str) -> None:
    """After a change of roles or departments, which may leave a role's task with nobody."""
    _note({"": ""}, by)


def _note(successors: Mapping[str, str], by: str) -> None:
    now = timezone.now()
    handovers = (
        Handover(leaver=leaver, successor=successor, by=by, created_at=now)
        for leaver, successor in successors.items()
    )
    if saved := Handover.objects.bulk_create(handovers):
        for hand_over in on_handover:
            transaction.on_commit(partial(hand_over, saved[0].tenant_id))
