"""Admins name and cancel substitutes for others, by the same rules as everywhere else."""

from typing import Any, cast

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from bpm.kernel.errors import Refusal
from bpm.tenants import substitutions
from bpm.tenants.access import CallerRequest
from bpm.tenants.admin_site import CallerFormAdmin
from bpm.tenants.directory import Caller
from bpm.tenants.forms import show_refusal
from bpm.tenants.models import Substitution

_CHOSEN = ["person", "substitute", "start", "end"]
_RECORDED = ["created_by", "created_at", "cancelled_by", "cancelled_at"]


class SubstitutionForm(forms.ModelForm[Substitution]):
    caller: Caller

    def clean(self) -> None:
        super().clean()
        if not self.errors:
            person, substitute, start, end = (self.cleaned_data[name] for name in _CHOSEN)
            try:  # The admin's transaction keeps the lock until the row is saved.
                substitutions.check(self.caller, person.username, substitute.username, start, end)
            except Refusal as refusal:
                show_refusal(self, refusal)


class SubstitutionAdmin(CallerFormAdmin[Substitution]):
    form = SubstitutionForm
    actions = ["cancel"]
    autocomplete_fields = ["person", "substitute"]
    list_display = [*_CHOSEN, "created_by", "cancelled_at"]
    ordering = ["-start"]
    search_fields = ["person__name", "person__username", "substitute__name", "substitute__username"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return _CHOSEN + _RECORDED if obj else _CHOSEN

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Substitution, form: Any, change: bool) -> None:
        obj.created_by = form.caller.username
        obj.save()

    @admin.action(description=_("Cancel the selected substitutions"))
    def cancel(self, request: HttpRequest, chosen: QuerySet[Substitution]) -> None:
        by = cast("CallerRequest", request).caller.username
        substitutions.cancel_all(chosen.filter(cancelled_at=None), by)
        self.message_user(request, _("They are cancelled."))
