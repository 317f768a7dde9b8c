"""From a token or a session to a Caller, and from a page's request to its tenant's scope."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, cast

from django.contrib.auth.models import AnonymousUser
from django.contrib.auth.views import redirect_to_login
from django.contrib.sessions.backends.base import SessionBase
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render, resolve_url
from django.utils import timezone
from django_scopes import scopes_disabled

from bpm.tenants.directory import Caller, current_directory
from bpm.tenants.models import Account, ApiToken, Membership, Tenant
from bpm.tenants.models.token import digest_of
from bpm.tenants.scope import tenant_scope

TENANT_KEY = "tenant"
"""The session's key for the id of the tenant that was chosen."""
_NOT_PAGES = ("/api/", "/healthz", "/static/")

Arguments = ParamSpec("Arguments")


class CallerRequest(HttpRequest):
    """A request that has passed `member_required`."""

    caller: Caller
    tenant: Tenant
    other_tenants: list[Tenant]


def caller_for_token(secret: str) -> Caller | None:
    with scopes_disabled():
        tokens = ApiToken.objects.filter(digest=digest_of(secret))
        found = list(tokens.values_list("tenant", "tenant__stamp", "membership__username"))
    return _caller(*found[0]) if found else None


def caller_for_session(user: Account | AnonymousUser, session: SessionBase) -> Caller | None:
    memberships = _memberships(user, session)
    return _caller_as(memberships[0]) if memberships else None


def _memberships(user: Account | AnonymousUser, session: SessionBase) -> list[Membership]:
    """Those that this sign-in opens: the chosen one first, else the one joined first."""
    if not user.is_authenticated:
        return []
    with scopes_disabled():
        active = Membership.objects.filter(account=user.pk, is_active=True)
    if user.confined_to_id:
        active = active.filter(tenant=user.confined_to_id)
    chosen = session.get(TENANT_KEY)
    return sorted(active.select_related("tenant"), key=lambda m: (m.tenant_id != chosen, m.pk))


def _caller_as(member: Membership) -> Caller | None:
    return _caller(member.tenant_id, member.tenant.stamp, member.username)


def _caller(tenant_id: int, stamp: int, username: str) -> Caller | None:
    directory = current_directory(tenant_id, stamp)
    person = directory.active(username)
    return Caller(directory, person) if person else None


class TenantMiddleware:
    """Runs a page, and the rendering of its template, inside the signed-in person's tenant."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: Any) -> HttpResponseBase:
        request.caller, request.tenant, request.other_tenants = None, None, []
        is_page = not request.path_info.startswith(_NOT_PAGES)
        if not (is_page and (memberships := _memberships(request.user, request.session))):
            return self.get_response(request)
        request.caller = _caller_as(memberships[0])
        request.tenant, *request.other_tenants = (member.tenant for member in memberships)
        with tenant_scope(request.tenant.pk), timezone.override(request.tenant.time_zone):
            return self.get_response(request)


def tenant_context(request: HttpRequest) -> dict[str, object]:
    """An error page may be rendered for a request that never reached the middleware."""
    return {name: getattr(request, name, None) for name in ("caller", "tenant", "other_tenants")}


def member_required(
    view: Callable[Concatenate[CallerRequest, Arguments], HttpResponseBase],
) -> Callable[Concatenate[HttpRequest, Arguments], HttpResponseBase]:
    @wraps(view)
    def guarded(
        request: HttpRequest, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> HttpResponseBase:
        if getattr(request, "caller", None):
            return view(cast("CallerRequest", request), *args, **kwargs)
        if request.user.is_authenticated:
            return render(request, "tenants/no_membership.html", status=403)
        if getattr(request, "htmx", False):
            # A plain redirect would put the sign-in page inside the fragment that was asked for.
            return HttpResponse(headers={"HX-Redirect": resolve_url("login")})
        return redirect_to_login(request.get_full_path())

    return guarded
