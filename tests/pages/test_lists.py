from datetime import timedelta

import pytest
from django.utils import timezone

from bpm.runtime.models import Task
from bpm.tenants.scope import tenant_scope
from humantasks.pages.lists import PAGE_SIZE
from tests.flows import activity, approval, flow


def test_a_task_moves_from_to_do_to_done(office):
    office.publish()
    url = office.start(item="<b>Desk</b>", urgent=True, quantity=0)
    assert "Ann · EUR 250.00 · Quantity: 0 · Urgent" in office.read("bob", "/")
    assert "&lt;b&gt;Desk" in office.read("bob", "/")
    assert "Waiting for Bob" in office.read("ann", "/requests")
    office.press("bob", url, "SEND", 1, decision="reject")
    assert "all caught up" in office.read("bob", "/")
    assert "Rejected" in office.read("bob", "/done")
    assert "Rejected" in office.read("ann", "/requests")


def test_a_long_inbox_is_paged_newest_first(office):
    office.publish()
    oldest, *_ = [office.start() for _ in range(PAGE_SIZE + 1)]
    first = office.read("bob", "/")
    assert oldest not in first
    assert "?page=2" in first
    assert oldest in office.read("bob", "/?page=2")
    assert "?page=2" in office.read("bob", "/?page=" + "9" * 30)


@pytest.mark.parametrize("rows", [1, 12])
@pytest.mark.parametrize(
    ("username", "url", "queries"), [("bob", "/", 6), ("bob", "/done", 7), ("ann", "/requests", 6)]
)
def test_a_list_costs_fixed_queries(
    office, django_assert_num_queries, rows, username, url, queries
):
    office.publish(form={"hide": ["quantity"]})
    for _ in range(rows):
        office.start()
        office.press("bob", office.start(), "SEND", 1, decision="approve")
    browser = office.browser(username)
    with django_assert_num_queries(queries):
        browser.get(url)


def test_the_menu_offers_the_admin_only_to_admins(office):
    assert "/admin/" in office.read("root", "/")
    assert "/admin/" not in office.read("ann", "/")


def test_signing_in_comes_first(client, db):
    assert client.get("/done").url == "/sign-in?next=/done"


def test_an_expired_form_is_explained(office):
    browser = office.browser("ann")
    browser.handler.enforce_csrf_checks = True
    refused = browser.post("/sign-out")
    assert refused.status_code == 403
    assert "This page has expired" in refused.text


def test_what_is_due_first_comes_first_and_is_marked_once_late(office):
    office.publish()
    later, never, late = office.start(), office.start(), office.start()
    with tenant_scope(office.company.id):
        for url, days in ((later, 3), (late, -1)):
            tasks = Task.objects.filter(instance=office.instance(url).id)
            tasks.update(due_at=timezone.now() + timedelta(days=days))
    page = office.read("bob", "/?sort=due")
    assert page.index(late) < page.index("Overdue") < page.index(later) < page.index(never)
    assert page.count("Overdue") == 1
    assert office.read("bob", "/?status=overdue").count('class="row"') == 1


def test_lent_tasks_and_copies_say_what_they_are(office):
    boss = approval("bob", operations=["DELEGATE_H2H"], copyTo={"users": ["fay"]})
    office.publish("start>boss>end", boss=boss)
    task = office.instance(office.start()).open_tasks[0]
    assert "Waiting for Bob" in office.read("fay", "/copied")
    assert "all caught up" in office.read("fay", "/")
    office.actor("bob").operate(task.id, "DELEGATE_H2H", to="dan", mode="consult")
    for username, mark in (("bob", "the help you asked for"), ("dan", "From Bob")):
        assert mark in office.read(username, "/")
        assert 'name="item"' not in office.read(username, "/")


@pytest.mark.django_db(transaction=True)  # A call starts its child after the commit.
@pytest.mark.parametrize("hand_over", [False, True])
def test_a_called_process_is_a_request_of_its_own_only_after_a_hand_over(office, hand_over):
    child = flow("start>sign>end", sign=approval("bob"))
    office.actor("root").publish(child | {"processDefId": "pay", "name": "Payment"})
    call = activity("CALL_ACTIVITY", processDefId="pay", handOver=hand_over)
    office.publish("start>call>end", call=call)
    office.start()
    assert "Payment" in office.read("bob", "/")
    listed = office.read("ann", "/requests")
    assert "Desk" in listed
    assert ("Payment" in listed) is hand_over
