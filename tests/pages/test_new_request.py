from decimal import Decimal
from uuid import uuid4

import pytest


def submit(office, key=None, **typed):
    fields = {
        f"var-{name}": text for name, text in ({"item": "Desk", "amount": "5"} | typed).items()
    }
    return office.browser("ann").post("/new/buy", {"key": key or uuid4(), **fields})


@pytest.fixture(autouse=True)
def _published(office):
    office.publish()


def test_the_form_follows_the_schema(office):
    assert "/new/buy" in office.read("ann", "/new")
    page = office.read("ann", "/new/buy")
    for words in ("Amount (EUR)", "Needed by", "Large", "Say &lt;why&gt;.", 'quantity" value="1"'):
        assert words in page
    assert "var-order" not in page


def test_each_kind_of_field_is_stored_exactly(office):
    typed = {"neededBy": "2031-02-03", "size": "2", "urgent": "on", "comment": "a\r\nb"}
    url = submit(office, amount="12345678901234567.89", order="forged", **typed).url
    assert office.instance(url).variables == {
        "item": "Desk",
        "amount": Decimal("12345678901234567.89"),
        "quantity": 1,
        "urgent": True,
        "neededBy": "2031-02-03",
        "size": 2,
        "comment": "a\nb",
    }
    assert "EUR 12,345,678,901,234,567.89" in office.read("bob", url)


@pytest.mark.parametrize("amount", ["", "0", "lots", "NaN", "1e999999", "1e-999999"])
def test_a_wrong_amount_is_marked_and_the_rest_is_kept(office, amount):
    response = submit(office, item="Blue <desk>", amount=amount)
    assert response.status_code == 422
    assert list(response.context["form"].errors) == ["var-amount"]
    assert "Blue &lt;desk&gt;" in response.text


def test_a_double_submit_starts_one_request(office):
    key = uuid4()
    assert submit(office, key).url == submit(office, key).url
    assert len(office.actor("bob").tasks()) == 1


def test_a_sent_form_that_is_changed_asks_before_making_a_second_request(office):
    key = uuid4()
    submit(office, key)
    asked = submit(office, key, amount="6")
    assert asked.status_code == 409
    assert str(key) not in asked.text
    assert len(office.actor("bob").tasks()) == 1


def test_another_tenant_has_no_such_process(client, rival):
    client.force_login(rival.account("ann"))
    assert client.get("/new/buy").status_code == 404
