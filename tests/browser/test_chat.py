from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.chat.samples import travel
from tests.live import separate_product
from tests.scripted_model import serving


@pytest.fixture
def office(tmp_path):
    """The real product with the studio in it, and a scripted model."""
    with serving() as model:
        settings = {"OPENAI_BASE_URL": model.url, "OODER_MODEL": "small"}
        with separate_product(tmp_path, **settings) as product:
            company = product.company()
            installed = product.command("studio", "install", company.slug)
            assert installed.returncode == 0, installed.stderr
            sign_ins = {name: (company.email(name), company.password) for name in company.tokens}
            yield SimpleNamespace(url=product.url, sign_ins=sign_ins, model=model)


def say(page, message):
    page.get_by_label("Your message").fill(message)
    page.get_by_label("Your message").press("Enter")


def test_a_sentence_becomes_a_published_process_that_runs(office, window):
    office.model.will({"flow": "bpm-scene"}, travel())
    root = window(office, "root")
    root.get_by_role("link", name="Chat").click()
    root.get_by_role("link", name="Build").click()
    say(root, "Travel requests, approved by the manager")
    expect(root.locator(".draft .diagram")).to_contain_text("Manager approval")
    expect(root.get_by_label("Your message")).to_be_visible()
    root.reload()
    root.get_by_role("link", name="Open in the designer").click()
    root.get_by_role("button", name="Publish", exact=True).click()
    expect(root.locator(".panel")).to_contain_text("Published as version 1.")

    office.model.will({"flow": "travel-request", "variables": {"destination": "Oslo"}})
    ann = window(office, "ann", width=390)
    ann.get_by_role("link", name="Chat").click()
    say(ann, "I have to go to Oslo")
    expect(ann.get_by_label("Destination")).to_have_value("Oslo")
    assert ann.evaluate("document.documentElement.scrollWidth") == 390
    ann.get_by_role("button", name="Submit request").click()
    expect(ann.get_by_role("heading", name="Trip to Oslo")).to_be_visible()
    expect(ann.locator("#summary")).to_contain_text("Waiting for Bob")
