import re
from decimal import Decimal

import pytest

from bpm.kernel.errors import Conflict
from bpm.tenants.scope import tenant_scope
from humantasks import services
from humantasks.pages import batch
from tests.flows import approval, human


def tickets(office, username):
    return re.findall(r'name="item" value="(.*?)"', office.read(username, "/?sort=oldest"))


def approve(office, username, items):
    return office.browser(username).post("/approve", {"item": items, "comment": "Within budget"})


def raise_amount(office, url):
    task = next(task for task in office.instance(url).open_tasks if task.activity_id == "edit")
    office.actor("dan").operate(task.id, "SEND", variables={"amount": 9000})


@pytest.fixture
def beside_an_editor(office):
    office.publish(
        "start>boss>end",
        "start>edit>end",
        start={"activityType": "START", "splitMode": "AND_SPLIT"},
        boss=approval("bob"),
        edit=human("dan", form={"edit": ["amount"]}),
    )


def test_bob_confirms_first_and_a_second_tap_changes_nothing(office):
    office.publish()
    urls = [office.start(amount=Decimal("12.50")), office.start(amount=Decimal("1E+3"))]
    items = tickets(office, "bob")
    assert "Approve 2 requests?" in office.browser("bob").get("/approve", {"item": items}).text
    assert [office.instance(url).outcome for url in urls] == [None, None]
    assert "You approved 2 requests" in approve(office, "bob", items).text
    assert [office.instance(url).outcome for url in urls] == ["approved", "approved"]
    assert office.instance(urls[0]).tasks[0].record.comment == "Within budget"
    assert "Nothing was approved" in approve(office, "bob", items).text


@pytest.mark.usefixtures("beside_an_editor")
def test_an_amount_that_changed_since_the_list_was_drawn_is_left_out(office):
    changed, _same = office.start(), office.start()
    items = tickets(office, "bob")
    raise_amount(office, changed)
    result = approve(office, "bob", items).text
    assert "You approved 1 request" in result
    assert "changed after you opened the page: Amount" in result
    assert [task.activity_id for task in office.instance(changed).open_tasks] == ["boss"]


@pytest.mark.usefixtures("beside_an_editor")
def test_a_change_between_the_check_and_the_command_is_caught(office, monkeypatch):
    url = office.start()
    (ticket,) = tickets(office, "bob")
    task = services.get_task(office.company.caller("bob"), batch.task_id(ticket))
    raise_amount(office, url)
    monkeypatch.setattr(batch, "check", lambda *_: None)  # As if it had passed just before.
    with tenant_scope(office.company.id), pytest.raises(Conflict, match="changed"):
        batch.approve(task, ticket, "")


def test_a_ticket_gives_nobody_else_a_right(office):
    office.publish()
    url, items = office.start(), tickets(office, "bob")
    for username in ("ann", "root"):
        assert "This task is not yours" in approve(office, username, items).text
    assert "Desk" not in approve(office, "dan", [*items, "nonsense"]).text
    assert approve(office, "bob", [*items, *map(str, range(25))]).status_code == 422
    assert office.instance(url).outcome is None


def test_a_step_with_a_field_to_fill_in_must_be_opened(office):
    office.publish(form={"edit": ["size"]})
    task = office.instance(office.start()).open_tasks[0]
    assert tickets(office, "bob") == []
    assert "needs more than a yes" in approve(office, "bob", [batch.ticket(task)]).text
