"""Taking turns over something that has no row to lock."""

from hashlib import blake2b

from django.db import connection

from bpm.kernel.values import dumps


def take_turn(*subject: object) -> None:
    """Wait for whoever has the same subject, and hold it until the transaction ends.

    On SQLite a transaction is the only writer already.
    """
    if connection.vendor == "postgresql":
        number = int.from_bytes(blake2b(dumps(subject), digest_size=8).digest(), signed=True)
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [number])
