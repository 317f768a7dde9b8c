import pytest

from bpm.tenants.importing import import_people
from bpm.tenants.models import Membership
from bpm.tenants.people_file import read_people
from bpm.tenants.scope import tenant_scope
from ooder.api import Actor
from tests.conftest import Company
from tests.flows import flow
from tests.live import PEOPLE


class Staff:
    """A company, with short ways to act in it."""

    def __init__(self, company):
        self.company = company

    def __getattr__(self, username):
        return Actor(self.company.slug, username)

    def ask(self, step):
        definition = flow("start>step>end", step=step)
        self.root.publish(definition)
        return self.ann.start(definition["processDefId"])

    def holders(self):
        active = self.company.caller("root").directory.active
        return [name for name, *_ in PEOPLE if active(name) and getattr(self, name).tasks()]

    def id_of(self, username):
        with tenant_scope(self.company.id):
            return Membership.objects.get(username=username).pk

    def load(self, *rows, **options):
        header = "username,email,name,roles,manager,department,active,successor"
        content = "\n".join([header, *rows]).encode()
        return import_people(self.company.id, read_people(content), **options)


@pytest.fixture
def staff(acme):
    return Staff(acme)


@pytest.fixture
def committed(transactional_db):
    """For what happens after a commit, or between threads."""
    return Staff(Company("acme"))
