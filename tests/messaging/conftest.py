import pytest

from bpm.messaging.models import Message
from bpm.tenants.scope import tenant_scope
from ooder.api import Actor
from tests.flows import activity, flow, on_event


class Desk(Actor):
    """A company's admin, with short ways to set up what the stories need."""

    def __init__(self, company):
        super().__init__(company.slug, "root")
        self.company = company

    def process(self, *paths, schema=None, **activities):
        definition = flow(*paths, **activities) | ({"variables": schema} if schema else {})
        return self.publish(definition).process_def_id

    def waiting_for(self, name, **config):
        """A process that waits once, and keeps the payload as `got`."""
        wait = activity("AGENT_EVENT", eventName=name, outputs={"got": "output"}, **config)
        return self.process("start>wait", on_event("wait", "end"), wait=wait)

    def got(self, instance):
        return self.instance(instance.id).variables.get("got")

    def rows(self, model, *columns):
        with tenant_scope(self.company.id):
            return list(model.objects.order_by("pk").values_list(*columns, flat=len(columns) == 1))

    def kept(self):
        return self.rows(Message, "payload")


@pytest.fixture
def desk(transactional_db, acme):
    return Desk(acme)


@pytest.fixture
def rival_desk(transactional_db, rival):
    return Desk(rival)
