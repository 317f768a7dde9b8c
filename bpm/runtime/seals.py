"""The keyed hash chain through an instance's journal.

Each chapter's HMAC is cut in two. One half, its seal, is stored with it. The other, the tip, is
kept only on the instance's row until the next chapter takes it in and replaces it. So whoever cuts
the journal short finds the tip that would fit its new end nowhere in the database.
"""

import hmac
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from uuid import UUID

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from bpm.kernel.values import dumps
from bpm.tenants.encryption import MIN_KEY_LENGTH

_NAME_LENGTH = 8
_HALF = 32


class Key:
    def __init__(self, secret: str) -> None:
        self._keyed = hmac.new(secret.encode(), digestmod="sha256")
        self.name = hmac.digest(secret.encode(), b"name", "sha256").hex()[:_NAME_LENGTH]
        """Starts each seal, so that a key that is missing is not taken for tampering."""

    def seal(
        self,
        tip: str,
        owner: tuple[int, UUID, UUID],
        number: int,
        at: datetime,
        actor: str,
        events: bytes,
    ) -> tuple[str, str]:
        """A chapter's seal and the new tip. `owner` is its tenant, instance and version."""
        mac = self._keyed.copy()
        mac.update(dumps((tip, owner, number, at, actor)) + events)
        digest = mac.hexdigest()
        return self.name + digest[:_HALF], digest[_HALF:]


def known_keys() -> Sequence[Key]:
    """The first seals new chapters. The others only verify old ones."""
    return _keys(*settings.OODER_JOURNAL_KEYS)


def key_name(seal: str) -> str:
    return seal[:_NAME_LENGTH]


@cache
def _keys(*secrets: str) -> Sequence[Key]:
    if min(map(len, secrets), default=0) < MIN_KEY_LENGTH:
        raise ImproperlyConfigured(
            f"Each of OODER_JOURNAL_KEYS must be {MIN_KEY_LENGTH} or more random characters."
        )
    return [Key(secret) for secret in secrets]
