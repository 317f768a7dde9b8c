from typing import Any

from django.core.management import CommandParser

from bpm.tenants.services import create_tenant
from ooder.management.base import OoderCommand


class Command(OoderCommand):
    help = "Create a tenant."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="create a tenant with no people yet")
        create.add_argument("slug", help="its short name in commands, such as acme")
        create.add_argument("--name", default="", help="shown on pages (default: the slug)")
        create.add_argument("--time-zone", default="UTC", help="such as Asia/Shanghai")

    def handle(self, *, slug: str, name: str, time_zone: str, **options: Any) -> None:
        create_tenant(slug, name, time_zone)
        self.stdout.write(f"Created {slug}. Add its people with: ooder people import {slug} FILE")
