"""Secrets at rest: a model field that holds only ciphertext, and its write-only form field."""

from base64 import urlsafe_b64encode
from dataclasses import dataclass, field
from hashlib import sha256
from typing import TYPE_CHECKING, Any, Self

from django import forms
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import models, transaction
from django.views.decorators.debug import sensitive_variables
from django_scopes import scopes_disabled

if TYPE_CHECKING:
    from cryptography.fernet import MultiFernet

MIN_KEY_LENGTH = 32
_TOKEN_START = "gAAAAA"  # noqa: S105


class UnreadableSecret(Exception):
    """None of this installation's keys opens it."""


@dataclass(frozen=True, slots=True)
class Secret:
    """Loading, printing or saving one never decrypts it."""

    token: str = field(repr=False)

    @classmethod
    @sensitive_variables()
    def of(cls, text: str) -> Self:
        return cls(_cipher().encrypt(text.encode()).decode())

    def reveal(self) -> str:
        from cryptography.fernet import InvalidToken

        try:
            return _cipher().decrypt(self.token).decode()
        except InvalidToken:
            raise UnreadableSecret(
                "It was encrypted with a key that this server does not have. "
                "Restore that key to OODER_ENCRYPTION_KEYS, or enter the secret again."
            ) from None


class SecretInput(forms.CharField):
    """Never shows a value, not even in a form that was refused. Left empty, it gives None."""

    widget = forms.PasswordInput(attrs={"autocomplete": "new-password", "class": "vTextField"})

    def clean(self, value: Any) -> Secret | None:
        text = super().clean(value)
        return Secret.of(text) if text else None


class SecretField(models.Field[Secret | None, Secret | None]):
    """Holds a `Secret` or None. A form that leaves it empty keeps what is stored."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *context: object) -> Secret | None:
        return Secret(value) if value else None

    def to_python(self, value: Any) -> Any:
        is_token = isinstance(value, str) and value.startswith(_TOKEN_START)
        return Secret(value) if is_token else value or None

    def get_prep_value(self, value: Any) -> str:
        if value and not isinstance(value, Secret):
            raise TypeError(f"{self.name} takes Secret.of(text), never the text itself.")
        return str(value.token) if value else ""

    def value_to_string(self, obj: models.Model) -> str:
        return self.get_prep_value(self.value_from_object(obj))

    def save_form_data(self, instance: models.Model, data: Secret | None) -> None:
        if data:
            super().save_form_data(instance, data)

    def formfield(self, *args: Any, **kwargs: Any) -> Any:
        return super().formfield(**{"form_class": SecretInput, **kwargs})


def reencrypt() -> int:
    """Put every tenant's secrets under the first key, all or none, and say how many there are."""
    with scopes_disabled(), transaction.atomic():
        return sum(
            _reencrypt(model, column.name)
            for model in apps.get_models()
            for column in model._meta.local_fields
            if isinstance(column, SecretField)
        )


def _reencrypt(model: type[models.Model], column: str) -> int:
    rows = model._base_manager
    holders = [row for row in rows.select_for_update() if getattr(row, column)]
    for row in holders:
        try:
            renewed = Secret.of(getattr(row, column).reveal())
        except UnreadableSecret as error:
            owner = f"{model._meta.verbose_name} {str(row)!r} of {getattr(row, 'tenant', 'Ooder')}"
            raise UnreadableSecret(f"The secret of the {owner} cannot be read. {error}") from None
        rows.filter(pk=row.pk).update(**{column: renewed})
    return len(holders)


@sensitive_variables()
def _cipher() -> "MultiFernet":
    from cryptography.fernet import Fernet, MultiFernet

    keys = settings.OODER_ENCRYPTION_KEYS
    if min(map(len, keys), default=0) < MIN_KEY_LENGTH:
        raise ImproperlyConfigured(
            f"Each of OODER_ENCRYPTION_KEYS must be {MIN_KEY_LENGTH} or more random characters."
        )
    return MultiFernet([Fernet(urlsafe_b64encode(sha256(key.encode()).digest())) for key in keys])
