from typing import Any, cast

from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from bpm.tenants.access import CallerRequest
from bpm.tenants.admin_site import CallerFormAdmin, TenantAdmin, site
from bpm.tenants.calendar_admin import CalendarAdmin
from bpm.tenants.forms import MembershipForm
from bpm.tenants.models import (
    Account,
    ApiToken,
    Department,
    Membership,
    Role,
    Substitution,
    Tenant,
    WorkingCalendar,
)
from bpm.tenants.services import BUILT_IN_ROLES, set_password
from bpm.tenants.substitution_admin import SubstitutionAdmin

site.register(Substitution, SubstitutionAdmin)
site.register(WorkingCalendar, CalendarAdmin)


@admin.register(Tenant, site=site)
class OwnTenantAdmin(TenantAdmin[Tenant]):
    fields = ["name", "slug", "time_zone"]
    list_display = ["name", "slug", "time_zone"]
    readonly_fields = ["slug"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Tenant]:
        return Tenant.objects.filter(pk=cast("CallerRequest", request).tenant.pk)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Membership, site=site)
class MembershipAdmin(CallerFormAdmin[Membership]):
    form = MembershipForm
    fieldsets = [
        (None, {"fields": ["name", "username", "is_active"]}),
        (_("Sign-in"), {"fields": ["email", "password"]}),
        (_("Place in the organisation"), {"fields": ["manager", "department", "granted_roles"]}),
    ]
    autocomplete_fields = ["manager"]
    list_display = ["name", "username", "manager", "department", "role_names", "is_active"]
    list_filter = ["is_active", "roles", "department"]
    search_fields = ["name", "username", "account__email"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Membership]:
        people = super().get_queryset(request)
        return people.select_related("account", "manager", "department").prefetch_related("roles")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["username"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Membership, form: Any, change: bool) -> None:
        obj.account, _created = Account.objects.get_or_create(email=form.cleaned_data["email"])
        obj.save()
        obj.roles.set(form.cleaned_data["granted_roles"])
        if password := form.cleaned_data["password"]:
            set_password(obj.account, password, by=form.caller)

    @admin.display(description=_("roles"))
    def role_names(self, member: Membership) -> str:
        return ", ".join(role.name for role in member.roles.all())


@admin.register(Department, site=site)
class GroupOfPeopleAdmin(TenantAdmin[Any]):
    list_display = ["name", "headcount"]
    search_fields = ["name"]
    ordering = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        active = Count("members", filter=Q(members__is_active=True))
        groups: QuerySet[Any] = super().get_queryset(request).annotate(headcount=active)
        return groups

    @admin.display(description=_("active people"), ordering="headcount")
    def headcount(self, group: Any) -> int:
        return int(group.headcount)


@admin.register(Role, site=site)
class RoleAdmin(GroupOfPeopleAdmin):
    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # It has only its name, which definitions refer to.

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        built_in = obj is not None and obj.name in BUILT_IN_ROLES
        return not built_in and super().has_delete_permission(request, obj)


@admin.register(ApiToken, site=site)
class ApiTokenAdmin(TenantAdmin[ApiToken]):
    fields = ["membership", "name"]
    autocomplete_fields = ["membership"]
    list_display = ["membership", "name", "hint", "created_at"]
    search_fields = ["name", "membership__name", "membership__username"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.secret = obj.generate_secret()
        obj.save()

    def response_add(self, request: HttpRequest, obj: Any, *args: Any) -> HttpResponse:
        """Shown in the answer itself: a message would be kept in a cookie or the session."""
        context = {**site.each_context(request), "title": _("Copy the token now"), "token": obj}
        return TemplateResponse(request, "admin/tenants/new_token.html", context)
