import re
from decimal import Decimal
from urllib.parse import urlencode
from uuid import uuid4

import pytest
from django.core.exceptions import ValidationError
from django.http import QueryDict

from bpm.kernel.errors import Invalid
from bpm.kernel.people import Directory, Person
from bpm.kernel.schema import Schema
from bpm.tenants.models import Membership
from bpm.tenants.scope import tenant_scope
from humantasks.forms.numbers import Number
from humantasks.forms.people import PersonField
from humantasks.forms.variables import VariablesForm
from tests.forms.expenses import SCHEMA

TAXI = {"what": "Taxi", "quantity": 3, "price": Decimal("0.10")}


def claim(office, **variables):
    return office.actor("ann").start("claim", {"purpose": "Fair"} | variables)


def approve(office, instance, **variables):
    task = instance.open_tasks[0].id
    return office.actor("bob").operate(task, "SEND", decision="approve", variables=variables)


def submit(office, *rows, **typed):
    fields = {f"var-{name}": text for name, text in ({"purpose": "Fair"} | typed).items()}
    fields["var-items"] = [f"new{n}" for n in range(len(rows))]
    for n, row in enumerate(rows):
        for column, text in zip(("what", "quantity", "price"), row, strict=True):
            fields[f"var-items-new{n}-var-{column}"] = text
    return office.browser("ann").post("/new/claim", {"key": uuid4(), **fields})


@pytest.mark.parametrize(
    "typed", ["1,234.50", "1234.5", " $1,234.50", "1 234.50 usd", "1'234.50", "\uff11234.50"]
)
def test_money_is_read_as_people_type_it(typed):
    assert Number("USD").clean(typed) == Decimal("1234.5")


@pytest.mark.parametrize("typed", ["1.234", "1.234,50", "12,50", "0,125", "1,23,4", "€5", "1e3"])
def test_money_that_could_be_misread_is_refused(typed):
    with pytest.raises(ValidationError):
        Number("USD").clean(typed)


@pytest.mark.parametrize("stored", [Decimal("1.234"), 0, Decimal("1E+3")])
def test_a_stored_amount_reads_back_unchanged(stored):
    field = Number("USD")
    assert field.clean(str(field.prepare_value(stored))) == stored


def test_rows_are_stored_with_their_amounts_and_an_untouched_row_is_dropped(office):
    url = submit(office, ("Hotel", "2", "1,234.50"), ("", "1", ""), ("Fuel", "1.5", "33.33")).url
    variables = office.instance(url).variables
    assert [row["amount"] for row in variables["items"]] == [2469, 50]
    assert variables["total"] == 2519
    assert "USD 2,519.00" in office.read("bob", url)


@pytest.mark.parametrize(("quantity", "words"), [("x", "Write a number"), ("-1", "at least 0")])
def test_a_fault_stands_beside_its_cell(office, quantity, words):
    response = submit(office, ("", "1", ""), ("Hotel", "2", "5"), ("<Fuel>", quantity, "7"))
    rows = response.context["form"]["var-items"].data
    assert [list(row.errors) for row in rows] == [[], [], ["var-quantity"]]
    assert words in response.text
    assert "&lt;Fuel&gt;" in response.text


def test_a_forged_total_does_not_get_past_the_chief(office):
    instance = claim(office, items=[TAXI | {"price": 500, "amount": 1}], total=1)
    assert instance.variables["total"] == 1500
    assert approve(office, instance).open_tasks[0].activity_id == "chief"


def test_an_edit_of_the_rows_changes_the_total_and_the_route(office):
    instance = claim(office, items=[TAXI])
    assert instance.variables["total"] == Decimal("0.3")
    after = approve(office, instance, items=[TAXI | {"price": 400}])
    assert (after.variables["total"], after.open_tasks[0].activity_id) == (1200, "chief")


@pytest.mark.parametrize(
    ("row", "place"),
    [({"what": "Car", "quantity": 1}, "items.0.price"), (TAXI | {"price": 50_000}, "total")],
)
def test_rows_are_judged_with_their_total_at_the_start_and_later(office, row, place):
    instance = claim(office)
    for attempt in (claim, lambda office, **values: approve(office, instance, **values)):
        with pytest.raises(Invalid) as refusal:
            attempt(office, items=[row])
        assert [fault.place for fault in refusal.value.faults] == [place]


@pytest.mark.parametrize("total", [{"x-sum": "items.what"}, {"allOf": [{"x-sum": "items.amount"}]}])
def test_a_total_that_would_not_be_computed_is_refused(total):
    with pytest.raises(Invalid, match="x-sum"):
        Schema({"properties": SCHEMA["properties"] | {"total": total}})


def test_only_active_members_can_be_named_but_one_who_leaves_holds_nothing_up(office):
    instance = claim(office, contact="dan")
    with tenant_scope(instance.head.tenant_id):
        Membership.objects.filter(username="dan").update(is_active=False)
    for name in ("dan", "nobody", ""):
        with pytest.raises(Invalid, match=r"guests\.1: Must be an active member"):
            claim(office, guests=["bob", name])
    with pytest.raises(Invalid, match="active member"):
        approve(office, instance, contact="nobody")
    assert approve(office, instance, contact="dan").status == "COMPLETED"


def test_an_optional_field_can_be_emptied(office):
    assert approve(office, claim(office, contact="dan"), contact=None).variables["contact"] is None


def test_the_picker_tells_namesakes_apart_and_lists_nobody_in_the_page():
    people = [Person(f"p{n}", f"Person {n}") for n in range(5000)]
    people += [Person("wei1", "王伟"), Person("wei2", "王伟")]
    field = PersonField(Directory(0, 0, {p.username: p for p in people}, {}))
    assert field.clean(" person  4321") == "p4321"
    assert field.clean("王伟 (wei2)") == "wei2"
    with pytest.raises(ValidationError, match="Several people"):
        field.clean("王伟")
    page = field.widget.render("to", "wei1", {"id": "to"})
    assert 'value="王伟 (wei1)"' in page
    assert "<option" not in page


@pytest.mark.parametrize("suggested", [{}, {"items": [TAXI | {"quantity": 4}], "contact": "eve"}])
def test_a_form_sent_as_it_was_shown_changes_only_what_was_suggested(office, acme, suggested):
    instance = claim(office, items=[TAXI | {"price": Decimal("1.234"), "code": 7}], contact="dan")

    def form(data):
        graph, caller = instance.published.graph, acme.caller("bob")
        made = VariablesForm(graph, instance.variables, data, caller=caller)
        made.suggested = suggested
        made.add_variables(["items", "contact", "receipts"])
        return made

    page = re.sub(r"(?s)<template>.*?</template>", "", "".join(map(str, form(None))))
    inputs = re.findall(r'<input [^>]*?name="([^"]+)" value="([^"]*)"', page)
    sent = form(QueryDict(urlencode(inputs)))
    assert sent.is_valid()
    assert sent.variables() == suggested
