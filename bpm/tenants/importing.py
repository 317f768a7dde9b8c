"""Brings a list of people into a tenant: all of it, or none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from django.core.exceptions import ValidationError
from django.db import models, transaction

from bpm.kernel.errors import Fault, Invalid
from bpm.tenants.hierarchy import in_loops
from bpm.tenants.models import Account, Department, Membership, Role, RoleGrant, restamp
from bpm.tenants.scope import tenant_scope

_BATCH = 500


@dataclass(frozen=True, slots=True)
class PersonRow:
    place: str
    """Where it was read, for messages."""
    username: str
    email: str
    name: str = ""
    roles: tuple[str, ...] = ()
    manager: str = ""
    department: str = ""


@dataclass(frozen=True, slots=True)
class Imported:
    added: int
    updated: int


def import_people(tenant_id: int, rows: Sequence[PersonRow]) -> Imported:
    """A row adds or updates one person and replaces their roles. Others are left as they are."""
    rows = [replace(row, email=Account.objects.normalize_email(row.email)) for row in rows]
    with tenant_scope(tenant_id), transaction.atomic():
        restamp(tenant_id)  # Takes the lock, so what is checked cannot change before it is written.
        members = {m.username: m for m in Membership.objects.select_related("account", "manager")}
        if faults := list(_faults(rows, members)):
            raise Invalid.because(faults)
        added = sum(row.username not in members for row in rows)
        _write_members(rows, members)
        _write_grants(rows, members)
    return Imported(added, len(rows) - added)


def _faults(rows: Sequence[PersonRow], members: dict[str, Membership]) -> Iterator[Fault]:
    managers = {name: m.manager.username if m.manager else None for name, m in members.items()}
    managers |= {row.username: row.manager or None for row in rows}
    looped = in_loops(managers)
    owners = {member.account.email: username for username, member in members.items()}
    places: dict[str, str] = {}
    for row in rows:
        messages = list(_malformed(row))
        if row.username and row.username in places:
            messages.append(f"the username “{row.username}” is also in {places[row.username]}.")
        places.setdefault(row.username, row.place)
        if row.email and (owner := owners.setdefault(row.email, row.username)) != row.username:
            messages.append(f"{row.email} is already the address of “{owner}”.")
        if row.manager and row.manager not in managers:
            messages.append(f"the manager “{row.manager}” is nobody's username.")
        if row.username in looped:
            messages.append(f"the managers above “{row.username}” lead back to them.")
        yield from (Fault(row.place, message) for message in messages)


def _malformed(row: PersonRow) -> Iterator[str]:
    cells: list[tuple[str, type[models.Model], str, str]] = [
        ("username", Membership, "username", row.username),
        ("email", Account, "email", row.email),
        ("name", Membership, "name", row.name),
        ("department", Department, "name", row.department),
        *(("role", Role, "name", role) for role in row.roles),
    ]
    for column, model, name, value in cells:
        field = model._meta.get_field(name)
        assert isinstance(field, models.Field)
        if not value and column in {"username", "email"}:
            yield f"the {column} is missing."
        elif "\0" in value:
            yield f"the {column} holds a NUL character."
        else:
            try:
                field.run_validators(value)
            except ValidationError as error:
                yield f"{column} “{value[:80]}”: {' '.join(error.messages)}"


def _ids(model: type[Account | Department | Role], field: str, values: set[str]) -> dict[str, int]:
    """The id of the row for each value, which is created if there is none."""
    ordered = sorted(values)
    new_rows = [model(**{field: value}) for value in ordered]
    manager: models.Manager[models.Model] = model._default_manager
    manager.bulk_create(new_rows, _BATCH, ignore_conflicts=True)
    ids: dict[str, int] = {}
    for start in range(0, len(ordered), _BATCH):
        batch = {f"{field}__in": ordered[start : start + _BATCH]}
        ids.update(manager.filter(**batch).values_list(field, "pk"))
    return ids


def _write_members(rows: Sequence[PersonRow], members: dict[str, Membership]) -> None:
    accounts = _ids(Account, "email", {row.email for row in rows})
    departments = _ids(Department, "name", {row.department for row in rows} - {""})
    new = [
        Membership(username=row.username, account_id=accounts[row.email])
        for row in rows
        if row.username not in members
    ]
    # A manager may come later in the file, so everyone gets an id before anyone gets a manager.
    members.update((m.username, m) for m in Membership.objects.bulk_create(new, _BATCH))
    listed = [
        Membership(
            username=row.username,
            account_id=accounts[row.email],
            name=row.name or members[row.username].name or row.username,
            department_id=departments.get(row.department),
            manager_id=members[row.manager].pk if row.manager else None,
        )
        for row in rows
    ]
    # An upsert, because `bulk_update` builds a CASE with one branch for each row and column.
    Membership.objects.bulk_create(
        listed,
        _BATCH,
        update_conflicts=True,
        unique_fields=["tenant", "username"],
        update_fields=["account", "name", "department", "manager"],
    )


def _write_grants(rows: Sequence[PersonRow], members: dict[str, Membership]) -> None:
    """A grant that stays is not touched, so it keeps its `since`."""
    roles = _ids(Role, "name", {role for row in rows for role in row.roles})
    listed = {members[row.username].pk for row in rows}
    wanted = {(members[row.username].pk, roles[role]) for row in rows for role in row.roles}
    held = {
        (member, role): pk
        for pk, member, role in RoleGrant.objects.values_list("pk", "membership", "role")
        if member in listed
    }
    RoleGrant.objects.filter(pk__in=[held[grant] for grant in held.keys() - wanted]).delete()
    new = [RoleGrant(membership_id=member, role_id=role) for member, role in wanted - held.keys()]
    RoleGrant.objects.bulk_create(new, _BATCH)
