import sys
from getpass import getpass
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from bpm.kernel.errors import Invalid
from bpm.tenants import people_file
from bpm.tenants.importing import import_people
from bpm.tenants.models import Tenant
from bpm.tenants.services import find_members, find_tenant, set_password
from ooder.management.base import OoderCommand
from ooder.management.files import read_file


class Command(OoderCommand):
    help = "Import people from a file, or set a person's password."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        load = actions.add_parser("import", help="add or update people: all rows, or none")
        load.add_argument("slug", help="the tenant")
        load.add_argument("file", type=Path, help=f"CSV: {','.join(people_file.COLUMNS)}")
        password = actions.add_parser("password", help="ask for it, or read it from a pipe")
        password.add_argument("slug", help="the tenant")
        password.add_argument("username")

    def handle(self, *, action: str, slug: str, **options: Any) -> str:
        tenant = find_tenant(slug)
        if action == "import":
            return _import(tenant, options["file"])
        (member,) = find_members(tenant.pk, [options["username"]])
        set_password(member.account, _new_password())
        return f"{member.name} can now sign in as {member.account.email}."


def _import(tenant: Tenant, path: Path) -> str:
    content = read_file(path, people_file.MAX_BYTES)
    imported = import_people(tenant.pk, people_file.read_people(content))
    return f"{tenant.slug}: {imported.added} added, {imported.updated} updated."


def _new_password() -> str:
    """Never an argument, which other users of the machine and the shell's history would see."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    password = getpass("New password: ")
    if password != getpass("Again: "):
        raise Invalid("The two passwords differ.")
    return password
