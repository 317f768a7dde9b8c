from types import SimpleNamespace

from playwright.sync_api import expect

from tests.flows import approval, flow, service

FIRST_WORD = """() => new Promise((resolve) => {
    const socket = new WebSocket(`ws://${location.host}/ws/incidents`);
    socket.onmessage = ({ data }) => resolve(JSON.parse(data).event);
    socket.onclose = () => resolve("refused");
})"""


def test_an_escalation_appears_on_an_open_page_and_is_resolved(product, stand_in, window):
    company = product.company()
    sign_ins = {name: (company.email(name), company.password) for name in ("root", "ann")}
    site = SimpleNamespace(url=product.url, sign_ins=sign_ins)
    order = service(stand_in.url, maxRetry=0)
    purchase = flow("start>order>boss>end", order=order, boss=approval("bob"))
    purchase["title"] = "{{ item }}"
    queue, diagram = window(site, "root"), window(site, "ann")
    queue.goto(f"{product.url}/admin/incidents/")
    expect(queue.get_by_text("No incidents")).to_be_visible()
    assert queue.evaluate(FIRST_WORD) == "incidents_changed"
    assert diagram.evaluate(FIRST_WORD) == "refused"

    stand_in.statuses = [503, 503]
    desk = company.start(purchase, item="Oak desk")
    expect(queue.get_by_text("The step failed each time")).to_be_visible()
    queue.get_by_label("Select all").check()
    company.start(purchase, item="Lamp")
    expect(queue.get_by_label("Lamp")).not_to_be_checked()
    expect(queue.get_by_label("Oak desk")).to_be_checked()
    diagram.goto(f"{product.url}/requests/{desk}")
    diagram.get_by_role("link", name="Diagram").click()
    expect(diagram.locator(".dg-step.is-failed")).to_contain_text("order")

    queue.get_by_role("button", name="Try again").click()
    expect(queue.get_by_text("Oak desk: Tried again.")).to_be_visible()
    expect(queue.locator("#queue li")).to_contain_text(["Lamp"])
    expect(queue.locator("#queue li")).to_have_count(1)
    expect(diagram.locator(".dg-step.is-current")).to_contain_text("boss")
