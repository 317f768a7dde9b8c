"""What keeps the journal's rows as they were written: the ORM refuses, and so does the database.

The triggers let a chapter be deleted once its instance's row is gone, which is the order in which
a retention job would work. SQLite rebuilds a table to alter it, so a migration that alters the
instances or the chapters must drop the triggers first and create them again.
"""

from collections.abc import Iterable
from typing import Any, NoReturn

from django.db import IntegrityError
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from bpm.tenants.models.base import Row, TenantManager, TenantQuerySet

REFUSAL = "The journal is append-only."

_HAS_INSTANCE = "EXISTS (SELECT 1 FROM runtime_instance WHERE id = OLD.instance_id)"
_CREATE = {
    "sqlite": [
        f"CREATE TRIGGER journal_no_{name} BEFORE {name} ON runtime_chapter WHEN {condition} "
        f"BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"
        for name, condition in (("update", "true"), ("delete", _HAS_INSTANCE))
    ],
    "postgresql": [
        (
            "CREATE FUNCTION journal_guard() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
            f"IF TG_OP = 'UPDATE' OR {_HAS_INSTANCE} THEN "
            f"RAISE integrity_constraint_violation USING MESSAGE = '{REFUSAL}'; "
            "END IF; RETURN OLD; END $$"
        ),
        (
            "CREATE TRIGGER journal_guard BEFORE UPDATE OR DELETE ON runtime_chapter "
            "FOR EACH ROW EXECUTE FUNCTION journal_guard()"
        ),
    ],
}
_DROP = {
    "sqlite": ["DROP TRIGGER journal_no_update", "DROP TRIGGER journal_no_delete"],
    "postgresql": ["DROP FUNCTION journal_guard CASCADE"],
}


def create_triggers(apps: object, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in _CREATE[editor.connection.vendor]:
        editor.execute(statement, None)


def drop_triggers(apps: object, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in _DROP[editor.connection.vendor]:
        editor.execute(statement, None)


def refuse() -> NoReturn:
    raise IntegrityError(REFUSAL)


class _AppendOnlyQuerySet(TenantQuerySet[Row]):
    def update(self, **kwargs: Any) -> NoReturn:
        refuse()

    def bulk_update(self, objs: Iterable[Row], *args: Any, **kwargs: Any) -> NoReturn:
        refuse()

    def delete(self) -> NoReturn:
        refuse()


class AppendOnlyManager(TenantManager[Row]):
    _queryset_class = _AppendOnlyQuerySet
