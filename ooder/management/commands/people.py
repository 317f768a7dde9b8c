import sys
from getpass import getpass
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from bpm.kernel.errors import Invalid
from bpm.tenants.importing import import_people
from bpm.tenants.models import Membership, Tenant
from bpm.tenants.people_file import COLUMNS, read_people
from bpm.tenants.scope import tenant_scope
from bpm.tenants.services import find_members, find_tenant, set_password
from bpm.tenants.sheets import MAX_BYTES
from humantasks.people import invitations
from ooder.management.base import OoderCommand
from ooder.management.files import read_file


class Command(OoderCommand):
    help = "Import people from a file, invite them, or set a person's password."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        load = actions.add_parser("import", help="add or update people: all rows, or none")
        load.add_argument("slug", help="the tenant")
        load.add_argument("file", type=Path, help=f"CSV or xlsx: {','.join(COLUMNS)}")
        load.add_argument("--dry-run", action="store_true", help="check it, and change nothing")
        invite = actions.add_parser("invite", help="mail them a link to choose a password")
        invite.add_argument("slug", help="the tenant")
        invite.add_argument("usernames", nargs="*", help="default: all who have never signed in")
        password = actions.add_parser("password", help="ask for it, or read it from a pipe")
        password.add_argument("slug", help="the tenant")
        password.add_argument("username")

    def handle(self, *, action: str, slug: str, **options: Any) -> str:
        tenant = find_tenant(slug)
        if action == "import":
            return _import(tenant, options["file"], dry_run=options["dry_run"])
        if action == "invite":
            return _invite(tenant, options["usernames"])
        (member,) = find_members(tenant.pk, [options["username"]])
        set_password(member.account, _new_password())
        return f"{member.name} can now sign in as {member.account.email}."


def _import(tenant: Tenant, path: Path, *, dry_run: bool) -> str:
    imported = import_people(tenant.pk, read_people(read_file(path, MAX_BYTES)), dry_run=dry_run)
    return f"{tenant.slug}{' (dry run, nothing changed)' if dry_run else ''}: {imported}"


def _invite(tenant: Tenant, usernames: list[str]) -> str:
    with tenant_scope(tenant.pk):
        newcomers = Membership.objects.filter(is_active=True, account__last_login=None)
        members = find_members(tenant.pk, usernames) if usernames else list(newcomers)
        invitations.invite(members)
    return f"{tenant.slug}: {len(members)} invited. The server or a worker sends the mail."


def _new_password() -> str:
    """Never an argument, which other users of the machine and the shell's history would see."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    password = getpass("New password: ")
    if password != getpass("Again: "):
        raise Invalid("The two passwords differ.")
    return password
