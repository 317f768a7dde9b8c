"""Seeds the demo's tenant once, and gives its people new passwords at each start."""

from dataclasses import dataclass
from importlib.resources import files
from secrets import token_hex
from string import Template

import msgspec
from django.conf import settings
from django.db import transaction

from bpm.kernel.errors import Conflict
from bpm.kernel.reading import read_document
from bpm.tenants.directory import Caller, current_directory
from bpm.tenants.importing import import_people
from bpm.tenants.models import Tenant
from bpm.tenants.people_file import read_people
from bpm.tenants.services import create_tenant, find_members, set_password
from ooder.api import Actor

SLUG, NAME, ADMIN = "demo", "Larkfield Studio", "carol"
PARTS = {"ann": "Requester", "bob": "Manager", "dan": "Finance", ADMIN: "Admin"}
_FILES = files(__package__)


class Seeded(msgspec.Struct):
    """The proof, kept in the data folder, that the tenant is the demo's own."""

    tenant_id: int
    ordering_port: int
    """Published versions name it, so it stays the same."""


@dataclass(frozen=True, slots=True)
class SignIn:
    part: str
    email: str
    password: str


def find() -> Seeded | None:
    if not (tenant := Tenant.objects.filter(slug=SLUG).first()):
        return None
    proof = settings.OODER_HOME / "demo.json"
    seeded = msgspec.json.decode(proof.read_bytes(), type=Seeded) if proof.exists() else None
    if not seeded or seeded.tenant_id != tenant.pk:
        raise Conflict(
            "The demo did not make the tenant “%(slug)s” in %(home)s, and leaves it alone. "
            "Unset OODER_HOME, or set it to an empty folder.",
            slug=SLUG,
            home=settings.OODER_HOME,
        )
    return seeded


@transaction.atomic
def seed(ordering_port: int) -> Seeded:
    seeded = Seeded(create_tenant(SLUG, NAME).pk, ordering_port)
    import_people(seeded.tenant_id, read_people((_FILES / "people.csv").read_bytes()))
    process = Template((_FILES / "purchase.yaml").read_text("utf-8"))
    document = process.substitute(ordering_port=ordering_port)
    Actor(SLUG, ADMIN).publish(read_document(document.encode()))
    for request in read_document((_FILES / "requests.yaml").read_bytes())["requests"]:
        instance = Actor(SLUG, request["by"]).start("purchase", request["variables"])
        for username, decision, comment in request["decisions"]:
            task, actor = instance.open_tasks[0], Actor(SLUG, username)
            instance = actor.operate(task.id, "SEND", decision=decision, comment=comment)
    (settings.OODER_HOME / "demo.json").write_bytes(msgspec.json.encode(seeded))
    return seeded


def new_sign_ins(tenant_id: int) -> list[SignIn]:
    """Set as the demo's admin would, which is refused for an account that another tenant uses."""
    admin = Caller.of(current_directory(tenant_id), ADMIN)
    sign_ins = []
    for member in find_members(tenant_id, list(PARTS)):
        password = f"{member.username}-{token_hex(6)}"
        set_password(member.account, password, by=admin)
        sign_ins.append(SignIn(PARTS[member.username], member.account.email, password))
    return sign_ins
