from typing import Any

from django.core.management import CommandError

from bpm.tenants.encryption import UnreadableSecret, reencrypt
from ooder.management.base import OoderCommand


class Command(OoderCommand):
    help = "Encrypt every stored secret with the first of OODER_ENCRYPTION_KEYS."

    def handle(self, **options: Any) -> str:
        try:
            return f"Secrets now under the first key: {reencrypt()}."
        except UnreadableSecret as error:
            raise CommandError(f"{error} Nothing was changed.") from None
