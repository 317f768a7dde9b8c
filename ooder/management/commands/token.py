from typing import Any

from django.core.management import CommandParser

from bpm.tenants.services import create_tokens, find_tenant
from ooder.management.base import OoderCommand


class Command(OoderCommand):
    help = "Create API tokens."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="print one new token a line, in order")
        create.add_argument("slug", help="the tenant")
        create.add_argument("usernames", nargs="+", metavar="username")
        create.add_argument("--name", default="", help="what the tokens are for")

    def handle(self, *, slug: str, usernames: list[str], name: str, **options: Any) -> str:
        return "\n".join(create_tokens(find_tenant(slug).pk, usernames, name))
