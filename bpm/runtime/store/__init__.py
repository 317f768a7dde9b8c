"""Loading an instance and writing a change set. Only this differs between the databases."""

from django.db import DEFAULT_DB_ALIAS, connections

from bpm.runtime.store.base import Changes, Lease, Store
from bpm.runtime.store.portable import PortableStore
from bpm.runtime.store.postgres import PostgresStore

__all__ = ["Changes", "Lease", "Store", "current_store"]


def current_store() -> Store:
    connection = connections[DEFAULT_DB_ALIAS]
    return (PostgresStore if connection.vendor == "postgresql" else PortableStore)(connection)
