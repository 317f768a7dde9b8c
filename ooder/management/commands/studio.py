from typing import Any

from django.core.management import CommandParser

from bpm.tenants.services import find_tenant
from ooder.management.base import OoderCommand
from scenegroups.studio.catalogue import install


class Command(OoderCommand):
    help = "Set up the studio."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        parsed = actions.add_parser("install", help="publish or update its flows and scene groups")
        parsed.add_argument("slug", help="the tenant")

    def handle(self, *, slug: str, **options: Any) -> str:
        published = install(find_tenant(slug).pk, self.stderr.write)
        return "\n".join(f"Published {name}" for name in published) or "The studio is up to date."
