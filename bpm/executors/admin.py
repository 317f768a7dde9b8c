from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.decorators import method_decorator
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_post_parameters

from bpm.executors.models import Connection
from bpm.tenants.admin_site import TenantAdmin, site
from bpm.tenants.encryption import Secret

MIN_SECRET_LENGTH = 8
"""A secret is blanked out of answers, and a shorter one would match honest data."""
MAX_SECRET_LENGTH = 4096

_DESTINATION = {"base_url", "authentication", "username", "header"}


class ConnectionForm(forms.ModelForm[Connection]):
    def clean_base_url(self) -> str:
        from bpm.executors.connections import is_base_url

        address: str = self.cleaned_data["base_url"]
        if not is_base_url(address):
            raise forms.ValidationError(
                _("Give https:// or http://, a host and perhaps a path, with no password or query.")
            )
        return address

    def clean_secret(self) -> Secret | None:
        secret: Secret | None = self.cleaned_data["secret"]
        if secret and not MIN_SECRET_LENGTH <= len(secret.reveal()) <= MAX_SECRET_LENGTH:
            raise forms.ValidationError(
                _("A secret has %(least)d to %(most)d characters."),
                params={"least": MIN_SECRET_LENGTH, "most": MAX_SECRET_LENGTH},
            )
        if secret and not (secret.reveal().isascii() and secret.reveal().isprintable()):
            raise forms.ValidationError(_("A secret is one line of ASCII characters."))
        return secret

    def clean(self) -> None:
        super().clean()
        kind = self.cleaned_data.get("authentication")
        if kind == Connection.Authentication.NONE:
            self.instance.secret = self.cleaned_data["secret"] = None
            return
        if kind == Connection.Authentication.BASIC:
            self._require("username", _("Give the user name that goes with the password."))
        if kind == Connection.Authentication.HEADER:
            self._require("header", _("Name the header that carries the key."))
        if not self.instance.secret:
            self._require("secret", _("Enter the secret."))
        elif _DESTINATION.intersection(self.changed_data):
            # Or an admin who does not know the secret could have it sent to their own server.
            self._require("secret", _("The address or sign-in changed, so enter the secret again."))

    def _require(self, field: str, message: Any) -> None:
        if field not in self.errors and not self.cleaned_data[field]:
            self.add_error(field, message)


@admin.register(Connection, site=site)
class ConnectionAdmin(TenantAdmin[Connection]):
    form = ConnectionForm
    fields = ["name", "base_url", "authentication", "username", "header", "secret"]
    list_display = ["name", "base_url", "authentication"]
    search_fields = ["name", "base_url"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["name"] if obj else []

    @method_decorator(sensitive_post_parameters("secret"))
    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().changeform_view(request, *args, **kwargs)
