"""The rows of a list of people, and what can be wrong with them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from django.core.exceptions import ValidationError
from django.db import models

from bpm.kernel.errors import Fault
from bpm.kernel.people import ADMIN
from bpm.tenants.hierarchy import in_loops
from bpm.tenants.leaving import unfit_successor
from bpm.tenants.models import Account, Department, Membership, Role

_COMMA = re.compile("[,\N{FULLWIDTH COMMA}\N{IDEOGRAPHIC COMMA}]")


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
    active: bool | None = None
    """None leaves it as it is."""
    successor: str = ""


@dataclass(frozen=True, slots=True)
class Existing:
    """What the tenant has before the import."""

    members: dict[str, Membership]
    roles: set[str]
    departments: set[str]


def respelt(rows: Sequence[PersonRow], existing: Existing) -> list[PersonRow]:
    """“Finance” is the role “finance”: a second one would silently get none of its tasks."""
    person = _speller(existing.members, (row.username for row in rows))
    role = _speller(existing.roles, (name for row in rows for name in row.roles))
    department = _speller(existing.departments, (row.department for row in rows))
    return [
        replace(
            row,
            username=person(row.username),
            email=Account.objects.normalize_email(row.email),
            roles=tuple(map(role, row.roles)),
            manager=person(row.manager),
            department=department(row.department),
            successor=person(row.successor),
        )
        for row in rows
    ]


def _speller(stored: Iterable[str], listed: Iterable[str]) -> Callable[[str], str]:
    exact = set(stored)
    first = {name.casefold(): name for name in reversed([*sorted(exact), *listed])}
    return lambda name: name if name in exact else first.get(name.casefold(), name)


def faults_in(rows: Sequence[PersonRow], existing: Existing, by: str) -> Iterator[Fault]:
    members = existing.members
    managers = {name: m.manager.username if m.manager else None for name, m in members.items()}
    managers |= {row.username: row.manager or None for row in rows}
    looped = in_loops(managers)
    active = {row.username: True for row in rows} | {n: m.is_active for n, m in members.items()}
    active |= {row.username: row.active for row in rows if row.active is not None}
    owners = {member.account.email: username for username, member in members.items()}
    places: dict[str, str] = {}
    for row in rows:
        messages = [*_malformed(row, existing), *_wrongly_leaving(row, active, by)]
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


def _wrongly_leaving(row: PersonRow, active: Mapping[str, bool], by: str) -> Iterator[str]:
    if by and row.username == by and (row.active is False or ADMIN not in row.roles):
        yield "you would lock yourself out. Keep yourself active, with the role admin."
    if row.successor and active[row.username]:
        yield "there is a successor, but the person stays active."
    elif problem := unfit_successor(row.successor, stays=active.get(row.successor, False), by=by):
        yield f"successor “{row.successor}”: {problem}"


def _malformed(row: PersonRow, existing: Existing) -> Iterator[str]:
    for role in row.roles:
        if _COMMA.search(role) and role not in existing.roles:
            yield f"there is no role “{role[:80]}”. Separate roles with “;”."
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
