import threading
from dataclasses import replace

from playwright.sync_api import expect

from tests.scripted_model import calls, says, serving

REASON = "<b>210 a night</b> is above the limit of 180."
ANSWER = {"finding": "Outside policy", "reason": REASON, "source": "Expense policy.md, Hotels"}


def test_an_agent_checks_a_claim_before_anns_eyes_and_bob_decides(run_demo, window, monkeypatch):
    watching, read = threading.Event(), threading.Event()

    def answer(request):
        watching.wait(60)
        return replace(says(ANSWER), held=read)

    def notice(socket):
        if "/instances/" in socket.url:
            socket.on("framereceived", lambda frame: watching.set())

    with serving() as model:
        model.will(calls("search_policies", query="hotel night"), answer)
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        monkeypatch.setenv("OODER_MODEL", "small")
        monkeypatch.setenv("OODER_MODEL_PRICES", "2.5,10")
        with run_demo() as demo:
            ann = window(demo, "Requester")
            ann.goto(f"{demo.url.rstrip('/')}/new/checked_expense")
            ann.get_by_label("Purpose").fill("Fair in Leeds")
            ann.get_by_label("Amount").fill("420")
            ann.get_by_label("What it paid for").fill("Two nights in a hotel")
            ann.on("websocket", notice)
            ann.get_by_role("button", name="Submit request").click()
            work = ann.locator("#agents")
            work.get_by_text("Knowledge search", exact=True).click()
            expect(work.locator("[data-stream]")).to_contain_text(REASON)
            read.set()
            expect(work.get_by_role("region", name="Sources cited")).to_contain_text("180 USD")
            expect(work.locator(".agent-card blockquote").first).to_be_visible()
            expect(work).to_contain_text("200 tokens")

            bob = window(demo, "Manager", 390, 664)
            bob.get_by_role("link", name="Fair in Leeds").click()
            expect(bob.locator("#agents")).to_contain_text(REASON)
            bob.get_by_role("button", name="Approve", exact=True).click()
            expect(ann.locator("#summary")).to_contain_text("Approved")
