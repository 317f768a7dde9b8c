"""Adds invitations to the admin's list of people, which lies below the mail."""

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from bpm.kernel.errors import Conflict
from bpm.tenants.models import Membership
from bpm.tenants.people_admin import MembershipAdmin
from bpm.tenants.refusals import explain
from humantasks.people import invitations


@admin.action(description=_("Invite by mail"))
def invite(page: MembershipAdmin, request: HttpRequest, chosen: QuerySet[Membership]) -> None:
    members = list(chosen.filter(is_active=True))
    try:
        invitations.invite(members)
    except Conflict as refusal:
        page.message_user(request, explain(refusal), messages.ERROR)
    else:
        page.message_user(request, _("Invitations on their way: %(n)d.") % {"n": len(members)})


MembershipAdmin.actions.insert(0, invite)
