from argparse import ArgumentParser
from functools import partial
from textwrap import fill
from typing import Any

from django.conf import settings
from django.db import transaction

from bpm.tenants.models import Tenant
from ooder.demo import company, ordering
from ooder.management.base import OoderCommand
from ooder.management.commands.serve import add_port_option, serve


class Command(OoderCommand):
    help = "Serve a demo company on loopback, and print its address and sign-ins."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_port_option(parser)

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        seeded = company.find()
        settings.OODER_MAIL = False
        settings.OODER_ALLOW_HOSTS = [*settings.OODER_ALLOW_HOSTS, ordering.HOST]
        if Tenant.objects.exclude(slug=company.SLUG).exists():
            self.stderr.write("While the demo runs, the other tenants here may call loopback too.")
        with ordering.ordering_service() as service:
            with transaction.atomic():
                seeded = seeded or company.seed(service)
                company.connect(seeded.tenant_id, service)
                sign_ins = company.new_sign_ins(seeded.tenant_id)
            serve(port, partial(self._welcome, sign_ins, company.about_the_agent(seeded.tenant_id)))

    def _welcome(self, sign_ins: list[company.SignIn], agent: str, address: str) -> None:
        rows = "".join(f"  {one.part:<11}{one.email:<26}{one.password}\n" for one in sign_ins)
        self.stdout.write(
            f"\n{company.NAME} is open at {address}\n\n{rows}\n{fill(agent, 90)}\n\n"
            "Make a purchase request as the requester. Sign in as the manager in a private window\n"
            f"to see it arrive. The data is in {settings.OODER_HOME}. Ctrl+C stops the demo.\n"
        )
        self.stdout.flush()
