"""Ann fills in an expense claim on her phone."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.forms.expenses import expenses


@pytest.fixture
def sign_in(product, window):
    company = product.company()
    company.publish(expenses(edit=["items", "receipts"]))
    sign_ins = {name: (company.email(name), company.password) for name in ("ann", "bob")}
    site = SimpleNamespace(url=product.url, sign_ins=sign_ins)
    return lambda name, *size: window(site, name, *size)


def fill_row(page, index, *texts):
    row = page.locator(".line").nth(index)
    for label, text in zip(("Item", "Quantity", "Price"), texts, strict=True):
        row.get_by_label(label).fill(text)


def test_rows_and_a_file_survive_a_draft_an_error_and_a_return(product, sign_in):
    ann = sign_in("ann", 390, 844)
    ann.goto(f"{product.url}/new/claim")
    fill_row(ann, 0, "Dinner", "1", "80")
    for index, row in enumerate([("Hotel", "2", "1,234.50"), ("Fuel", "1.5", "33.33")], 1):
        ann.get_by_role("button", name="Add a row").click()
        fill_row(ann, index, *row)
    ann.get_by_role("button", name="Remove row").first.click()
    expect(ann.get_by_label("Total")).to_have_text("2,519.00")
    ann.get_by_label("Contact").fill("Bo")
    expect(ann.locator("option[value=Bob]")).to_be_attached()
    ann.get_by_label("Contact").fill("Bob")
    receipt = {"name": "hotel.pdf", "mimeType": "application/pdf", "buffer": b"Paid"}
    ann.get_by_label("Receipts").set_input_files(receipt)
    expect(ann.get_by_text("hotel.pdf")).to_be_visible()
    expect(ann.get_by_text("Draft saved")).to_be_visible()

    ann.reload()
    expect(ann.get_by_label("Total")).to_have_text("2,519.00")
    ann.get_by_role("button", name="Submit request").click()
    expect(ann.get_by_text("This field is required.")).to_be_visible()
    ann.get_by_label("Purpose").fill("Trade fair")
    ann.get_by_role("button", name="Submit request").click()
    expect(ann.locator("#facts")).to_contain_text("USD 2,519.00")

    bob = sign_in("bob")
    bob.goto(ann.url)
    with bob.expect_download() as saved:
        bob.get_by_role("link", name="hotel.pdf").click()
    assert Path(saved.value.path()).read_bytes() == b"Paid"
    bob.get_by_text("More", exact=True).click()
    bob.get_by_role("button", name="Send back").first.click()
    bob.get_by_role("dialog").get_by_role("textbox").fill("One night only")
    bob.get_by_role("dialog").get_by_role("button", name="Send back").click()

    fill_row(ann, 0, "Hotel", "1", "1,234.50")
    ann.get_by_role("button", name="Submit", exact=True).click()
    expect(ann.locator("#facts")).to_contain_text("USD 1,284.50")
    expect(ann.get_by_role("link", name="hotel.pdf")).to_be_visible()


def test_a_draft_can_be_discarded(product, sign_in):
    ann = sign_in("ann")
    ann.goto(f"{product.url}/new/claim")
    ann.get_by_label("Purpose").fill("Never mind")
    expect(ann.get_by_text("Draft saved")).to_be_visible()
    ann.reload()
    expect(ann.get_by_label("Purpose")).to_have_value("Never mind")
    ann.get_by_role("button", name="Discard draft").click()
    expect(ann.get_by_label("Purpose")).to_have_value("")
