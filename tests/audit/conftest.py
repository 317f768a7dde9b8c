import pytest

from bpm.tenants.importing import PersonRow, import_people
from ooder.api import Actor
from tests.flows import approval, assign, flow

SCHEMA = {
    "type": "object",
    "properties": {
        "item": {"type": "string"},
        "amount": {"type": "number"},
        "margin": {"type": "string"},
    },
}


class Purchases:
    """Bob may correct the amount, a step then doubles it, and Dan has the last word."""

    def __init__(self, company):
        self.company = company
        ruth = PersonRow("ruth", "ruth", company.email("ruth"), "Ruth", ("auditor",), "")
        import_people(company.id, [ruth])
        self.publish()

    def actor(self, username):
        return Actor(self.company.slug, username)

    def publish(self, name="Purchase"):
        steps = flow(
            "start>boss>double>finance>end",
            boss=approval("bob", form={"edit": ["amount"]}),
            double=assign(amount="amount * 2"),
            finance=approval("dan", "ruth", form={"hide": ["margin"]}),
        )
        details = {"processDefId": "buy", "name": name, "title": "{{ item }}", "variables": SCHEMA}
        self.actor("root").publish(steps | details)

    def start(self, **values):
        return self.actor("ann").start("buy", {"item": "Desk", "amount": 250} | values)

    def approve(self, username, request, **fields):
        task = request.open_tasks[0]
        return self.actor(username).operate(task.id, "SEND", decision="approve", **fields)

    def approved(self, **values):
        return self.approve("dan", self.approve("bob", self.start(**values)))


@pytest.fixture
def purchases(acme):
    return Purchases(acme)


@pytest.fixture
def rivals(rival):
    return Purchases(rival)
