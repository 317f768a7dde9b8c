"""Brings a list of people into a tenant: all of it, or none."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import models, transaction
from django.utils.translation import gettext as _

from bpm.kernel.errors import Invalid
from bpm.tenants import leaving
from bpm.tenants.directory import Caller, locked_caller
from bpm.tenants.import_rows import Existing, PersonRow, faults_in, respelt
from bpm.tenants.models import Account, Department, Membership, Role, RoleGrant, restamp
from bpm.tenants.scope import tenant_scope

__all__ = ["Imported", "PersonRow", "import_people"]

_BATCH = 500


@dataclass(frozen=True, slots=True)
class Imported:
    added: int
    updated: int
    deactivated: int = 0
    new_roles: tuple[str, ...] = ()
    """Reported, like the departments, because a new one may be a slip of the pen."""
    new_departments: tuple[str, ...] = ()

    def __str__(self) -> str:
        counts = {"added": self.added, "updated": self.updated}
        parts = [_("%(added)d added, %(updated)d updated.") % counts]
        if self.deactivated:
            parts.append(_("Deactivated: %(count)d.") % {"count": self.deactivated})
        if self.new_roles:
            parts.append(_("New roles: %(names)s.") % {"names": ", ".join(self.new_roles)})
        if names := ", ".join(self.new_departments):
            parts.append(_("New departments: %(names)s.") % {"names": names})
        return " ".join(parts)


def import_people(
    tenant_id: int, rows: Sequence[PersonRow], *, by: Caller | None = None, dry_run: bool = False
) -> Imported:
    """A row adds or updates one person and replaces their roles. Others are left as they are."""
    with tenant_scope(tenant_id), transaction.atomic():
        if by:
            locked_caller(by).require_admin()
        restamp(tenant_id)  # Takes the lock, so what is checked cannot change before it is written.
        existing = Existing(
            {m.username: m for m in Membership.objects.select_related("account", "manager")},
            set(Role.objects.values_list("name", flat=True)),
            set(Department.objects.values_list("name", flat=True)),
        )
        rows = respelt(rows, existing)
        if faults := list(faults_in(rows, existing, by.username if by else "")):
            raise Invalid.because(faults)
        imported = _write(rows, existing, by.username if by else "")
        transaction.set_rollback(dry_run)
    return imported


def _write(rows: Sequence[PersonRow], existing: Existing, by: str) -> Imported:
    members = dict(existing.members)
    known = [row for row in rows if row.username in members]
    successors = {
        row.username: row.successor
        for row in known
        if row.active is False and members[row.username].is_active
    }
    _write_members(rows, members)
    _write_grants(rows, members)
    if successors:
        leaving.see_off(successors, by)
    elif known:
        leaving.review_roles(by)
    return Imported(
        len(rows) - len(known),
        len(known),
        len(successors),
        tuple(sorted({role for row in rows for role in row.roles} - existing.roles)),
        tuple(sorted({row.department for row in rows} - existing.departments - {""})),
    )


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
            is_active=members[row.username].is_active if row.active is None else row.active,
        )
        for row in rows
    ]
    # An upsert, because `bulk_update` builds a CASE with one branch for each row and column.
    Membership.objects.bulk_create(
        listed,
        _BATCH,
        update_conflicts=True,
        unique_fields=["tenant", "username"],
        update_fields=["account", "name", "department", "manager", "is_active"],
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
