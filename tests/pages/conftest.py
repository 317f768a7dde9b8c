import pytest
from django.test import Client

from ooder.api import Actor
from tests.flows import approval, flow

SCHEMA = {
    "type": "object",
    "required": ["item", "amount"],
    "properties": {
        "item": {"type": "string", "title": "Item"},
        "amount": {"type": "number", "x-currency": "EUR", "minimum": 1},
        "quantity": {"type": "integer", "default": 1},
        "urgent": {"type": "boolean"},
        "neededBy": {"type": "string", "format": "date"},
        "size": {"oneOf": [{"const": 1, "title": "Small"}, {"const": 2, "title": "Large"}]},
        "comment": {"type": "string", "format": "textarea", "description": "Say <why>."},
        "order": {"type": "string", "readOnly": True},
    },
}


class Office:
    """A company's people, each at their own browser."""

    def __init__(self, company):
        self.company = company

    def browser(self, username):
        client = Client()
        client.force_login(self.company.account(username))
        return client

    def actor(self, username):
        return Actor(self.company.slug, username)

    def publish(self, *paths, **activities):
        if not paths:
            paths = ["start>boss>end"]
            activities = {"boss": approval("bob", operations=["RETURN"], **activities)}
        details = {"processDefId": "buy", "name": "Purchase", "title": "{{ item }}"}
        self.actor("root").publish(flow(*paths, **activities) | details | {"variables": SCHEMA})

    def start(self, **variables):
        """Ann's request, as the address of its page."""
        started = self.actor("ann").start("buy", {"item": "Desk", "amount": 250} | variables)
        return f"/requests/{started.id}"

    def read(self, username, url):
        response = self.browser(username).get(url)
        assert response.status_code == 200
        return response.text

    def press(self, username, url, operation, task="", **fields):
        return self.browser(username).post(url, {"operation": operation, "task": task, **fields})

    def instance(self, url):
        return self.actor("root").instance(url.rpartition("/")[2])


@pytest.fixture
def office(acme):
    return Office(acme)
