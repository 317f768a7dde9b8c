from uuid import uuid4

TYPED = {"var-purpose": "Half a <thought>", "touched": "var-purpose"}


def test_a_draft_is_its_author_s_alone_and_goes_when_sent(office):
    ann = office.browser("ann")
    assert ann.post("/drafts/new/claim", TYPED).status_code == 204
    assert "Half a &lt;thought&gt;" in office.read("ann", "/new/claim")
    assert "Half a" not in office.read("root", "/new/claim")
    assert ann.post("/new/claim", {"key": uuid4(), "var-purpose": "Fair"}).status_code == 302
    assert "Half a" not in office.read("ann", "/new/claim")


def test_a_task_s_draft_covers_only_what_was_typed_in(office):
    instance = office.actor("ann").start("claim", {"purpose": "Fair", "contact": "dan"})
    url = f"/drafts/tasks/{instance.open_tasks[0].id}"
    typed = {"comment": "Not sure yet", "var-contact": "outdated", "touched": "comment"}
    assert office.browser("ann").post(url, typed).status_code == 404
    assert office.browser("bob").post(url, typed).status_code == 204
    page = office.read("bob", f"/requests/{instance.id}")
    assert "Not sure yet" in page
    assert "outdated" not in page
