from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from playwright.sync_api import expect

from tests.flows import approval, flow

SCHEMA = {
    "type": "object",
    "properties": {"item": {"type": "string"}, "amount": {"type": "number", "x-currency": "EUR"}},
}


def test_a_substitute_clears_a_live_inbox_from_the_keyboard(product, window):
    company, now = product.company(), datetime.now(UTC)
    site = SimpleNamespace(
        url=product.url, sign_ins={"dan": (company.email("dan"), company.password)}
    )
    boss = approval("bob", operations=["DELEGATE_H2H"], due={"within": "P2D"})
    details = {"name": "Purchase", "title": "{{ item }}", "variables": SCHEMA}
    purchase = flow("start>boss>end", boss=boss) | details
    page = window(site, "dan")
    rows, count = page.locator(".row"), page.locator("#inbox-count")

    desk = company.start(purchase, item="Oak desk", amount=900)
    away = {"start": now.isoformat(), "end": (now + timedelta(days=1)).isoformat()}
    company.call("bob", "POST", "/substitutions", {"username": "bob", "substitute": "dan", **away})
    expect(rows).to_contain_text(["For Bob"])
    page.keyboard.type("jx")
    laptop = company.start(purchase, item="笔记本电脑", amount=1200)
    lamp = company.start(purchase, item="Lamp", amount=40)
    expect(count).to_have_text("3")
    expect(page.locator("#selected")).to_have_text("1")
    expect(rows.last).to_be_focused()
    company.operate("bob", lamp, "DELEGATE_H2H", to="eve")
    expect(rows).to_have_count(2)

    page.keyboard.type("?")
    expect(page.get_by_role("dialog")).to_contain_text("Keyboard shortcuts")
    page.keyboard.press("Escape")
    page.keyboard.type("kxa")
    expect(page.get_by_role("heading", name="Approve 2 requests?")).to_be_visible()
    company.operate("bob", laptop, decision="reject")
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_role("heading", name="You approved 1 request")).to_be_visible()
    expect(page.get_by_text("no longer in your inbox")).to_be_visible()
    assert company.instance(desk)["tasks"][0]["onBehalfOf"] == "bob"

    page.goto(f"{product.url}/done")
    page.get_by_role("button", name="Filter").click()
    page.get_by_label("Process").select_option(label="Purchase")
    page.get_by_label("Amount (EUR) from").fill("900")
    page.get_by_role("button", name="Apply").click()
    page.wait_for_url("**/*amount.min=900*")
    expect(rows).to_contain_text(["Oak desk"])
    page.keyboard.type("/chair\n")
    expect(page.get_by_text("Nothing here matches")).to_be_visible()
