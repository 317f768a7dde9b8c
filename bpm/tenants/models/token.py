import hashlib
import secrets

from django.db import models
from django.utils.translation import gettext_lazy as _

from bpm.tenants.models.base import TenantOwned
from bpm.tenants.models.people import Membership


def digest_of(secret: str) -> str:
    """A secret has 256 random bits, so a slow password hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()


class ApiToken(TenantOwned):
    """Acts as one person in one tenant. Deleting it revokes it."""

    membership = models.ForeignKey(
        Membership, models.PROTECT, related_name="tokens", verbose_name=_("person")
    )
    name = models.CharField(_("used for"), max_length=200, blank=True)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    hint = models.CharField(_("ends with"), max_length=4, editable=False)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)

    class Meta:
        verbose_name = _("API token")

    def __str__(self) -> str:
        return f"{self.name} …{self.hint}".strip()

    def generate_secret(self) -> str:
        """Only its digest is kept, so this is the one chance to see it."""
        secret = f"ooder_{secrets.token_urlsafe(32)}"
        self.digest, self.hint = digest_of(secret), secret[-4:]
        return secret
