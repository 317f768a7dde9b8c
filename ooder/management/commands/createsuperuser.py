from typing import Any

from django.core.management import BaseCommand, CommandError


class Command(BaseCommand):
    help = "Ooder has no superuser: each tenant has its own admins."

    def handle(self, *args: Any, **options: Any) -> None:
        raise CommandError(
            f"{self.help} Give someone the role admin with `ooder people import`, "
            "then run `ooder people password`."
        )
