from uuid import uuid4

from django.test import Client

from bpm.tenants.importing import PersonRow, import_people
from tests.pages.conftest import Office


def test_a_form_left_open_in_one_tenant_is_not_sent_to_the_next(office, rival):
    import_people(rival.id, [PersonRow("guest", "guest", "ann@acme.example", "Ann", (), "")])
    other_office = Office(rival)
    office.publish()
    other_office.publish()
    ann = Client(enforce_csrf_checks=True)
    ann.force_login(office.company.account("ann"))
    open_form = {"csrfmiddlewaretoken": str(ann.get("/new/buy").context["csrf_token"])}

    assert ann.post("/switch-tenant", open_form | {"tenant": "rival"}).status_code == 302
    sent = ann.post("/new/buy", open_form | {"key": uuid4(), "var-item": "Desk", "var-amount": 5})

    assert other_office.actor("bob").tasks() == []
    assert "This page has expired" in sent.text
