"""A message meets its wait exactly once, whichever comes first."""

from datetime import timedelta
from functools import partial
from threading import Thread

import pytest
from django.db import connections
from django.utils import timezone
from django_scopes import scopes_disabled

from bpm.messaging import messages
from bpm.messaging.models import Message, Receipt
from bpm.messaging.services import purge_expired
from bpm.runtime.jobs import running
from bpm.runtime.jobs.running import run_due_jobs
from bpm.runtime.models import Job
from ooder.api import Invalid
from tests.api.conftest import Rest
from tests.runtime.test_write_path import together


def test_a_payment_reaches_the_oldest_wait_for_its_invoice_in_its_own_company(desk, rival_desk):
    theirs = rival_desk.start(rival_desk.waiting_for("paid"), business_key="7")
    process = desk.waiting_for("paid")
    other, first, second = (desk.start(process, business_key=key) for key in "877")
    sent = desk.send_event("paid", 7, {"sum": 12})
    assert (sent.status, sent.instance_ids) == ("DELIVERED", (first.id,))
    assert [desk.got(each) for each in (other, first, second)] == [None, {"sum": 12}, None]
    assert (rival_desk.got(theirs), desk.kept()) == (None, [])


def test_early_messages_are_taken_once_each_and_in_order(desk):
    assert [desk.send_event("paid", "7", {"n": n}).status for n in (1, 2)] == ["KEPT", "KEPT"]
    process = desk.waiting_for("paid")
    got = [desk.got(desk.start(process, business_key="7")) for _ in range(3)]
    assert got == [{"n": 1}, {"n": 2}, None]
    assert desk.rows(Job, "kind") == []


def test_a_new_message_does_not_overtake_one_that_a_wait_has_yet_to_look_at(desk, monkeypatch):
    monkeypatch.setitem(running.handlers, "match", running.Handler(messages.match, None))
    desk.send_event("paid", "7", {"n": 1})
    invoice = desk.start(desk.waiting_for("paid"), business_key="7")
    assert desk.send_event("paid", "7", {"n": 2}).status == "KEPT"
    run_due_jobs()
    assert (desk.got(invoice), desk.kept()) == ({"n": 1}, [{"n": 2}])


def test_a_message_that_one_wait_does_not_want_stays_for_another(desk):
    desk.send_event("bid", "7", {"sum": 1})
    large = desk.start(desk.waiting_for("bid", condition="output.sum > 10"), business_key="7")
    assert desk.send_event("bid", "7", {"sum": 2}).status == "KEPT"
    assert desk.got(desk.start(desk.waiting_for("bid"), business_key="7")) == {"sum": 1}
    desk.send_event("bid", "7", {"sum": 20})
    assert (desk.got(large), desk.kept()) == ({"sum": 20}, [{"sum": 2}])


def test_a_malformed_message_asks_for_help_and_does_not_block_the_corrected_one(desk):
    invoice = desk.start(desk.waiting_for("bid", condition="output.sum > 10"), business_key="7")
    desk.send_event("bid", "7", {"total": 20})
    (task,) = desk.tasks()
    assert task.reason_code == "EXPRESSION_ERROR"
    desk.send_event("bid", "7", {"sum": 20})
    desk.operate(task.id, "INTERVENE_EXCEPTION")
    assert desk.got(invoice) == {"sum": 20}


def test_a_suspended_instance_takes_its_message_and_acts_on_it_when_resumed(desk):
    invoice = desk.start(desk.waiting_for("paid"), business_key="7")
    desk.operate_on_instance(invoice.id, "PAUSE")
    assert [desk.send_event("paid", "7", {"n": n}).status for n in (1, 2)] == ["DELIVERED", "KEPT"]
    assert desk.got(invoice) is None
    assert desk.operate_on_instance(invoice.id, "RESUME").variables == {"got": {"n": 1}}


def test_an_expired_message_is_not_delivered_and_is_purged(desk):
    desk.send_event("paid", "7", {"n": 1}, event_id="old")
    desk.send_event("paid", "8", {"n": 2}, event_id="new", keep_for="P2D")
    assert desk.send_event("paid", "7", keep_for="PT0S").status == "DROPPED"
    lives = [until - sent for sent, until in desk.rows(Message, "sent_at", "expires_at")]
    assert lives == [timedelta(days=1), timedelta(days=2)]
    with scopes_disabled():
        Message.objects.filter(key="7").update(expires_at=timezone.now())
        Receipt.objects.filter(event_id="old").update(expires_at=timezone.now())
    assert desk.got(desk.start(desk.waiting_for("paid"), business_key="7")) is None
    purge_expired()
    assert (desk.kept(), desk.rows(Receipt, "event_id")) == ([{"n": 2}], ["new"])


def test_only_so_many_are_kept_for_one_key(desk, monkeypatch):
    monkeypatch.setattr(messages, "MAX_KEPT_PER_KEY", 1)
    desk.send_event("paid", "7")
    with pytest.raises(Invalid, match="which is the limit"):
        desk.send_event("paid", "7")


def test_a_repeated_id_is_dropped_even_when_both_come_at_once(desk, rival_desk):
    answers = together(*(partial(desk.send_event, "paid", key, event_id="a") for key in "7778"))
    assert sorted(sent.status for sent in answers) == ["DUPLICATE"] * 3 + ["KEPT"]
    assert rival_desk.send_event("paid", "7", event_id="a").status == "KEPT"


def test_racing_messages_and_waits_all_meet(desk):
    process = desk.waiting_for("paid")
    for key in "abcdefgh":
        answers = together(
            *(partial(desk.start, process, business_key=key) for _ in range(2)),
            *(partial(desk.send_event, "paid", key, {"n": n}) for n in range(2)),
        )
        run_due_jobs()
        assert sorted(desk.got(invoice)["n"] for invoice in answers[:2]) == [0, 1]
    assert desk.kept() == []


def test_a_wait_that_begins_while_its_message_is_being_stored_still_gets_it(desk, monkeypatch):
    process, keep, started = desk.waiting_for("paid"), messages._keep, []

    def start():
        started.append(desk.start(process, business_key="7"))
        connections.close_all()

    late = Thread(target=start)

    def keep_slowly(message):
        late.start()
        late.join(0.5)
        return keep(message)

    monkeypatch.setattr(messages, "_keep", keep_slowly)
    desk.send_event("paid", "7", {"n": 1})
    late.join()
    assert desk.got(started[0]) == {"n": 1}


def test_rest_takes_events_from_admins_and_names_what_is_wrong(desk):
    rest, good = Rest(desk.company), {"name": "paid", "correlationKey": 7}
    rest.post("ann", "/events", good, 403)
    for field, value in [
        ("payload", [1]),
        ("payload", {"text": "x" * 300_000}),
        ("correlationKey", ""),
        ("correlationKey", 7.5),
        ("name", "x" * 201),
        ("keepFor", "P31D"),
        ("keepFor", "soon"),
        ("correlationkey", "7"),
    ]:
        problem = rest.post("root", "/events", good | {field: value}, 422)
        assert [error["place"] for error in problem["errors"]] == [field]
    answer = rest.post("root", "/events", good, 202)
    assert (answer, desk.kept()) == ({"status": "KEPT", "instanceIds": [], "subscribers": 0}, [{}])


def test_admins_can_read_their_kept_messages_but_not_change_them(desk, rival_desk, client):
    desk.send_event("paid", "our-invoice", {"note": "<b>late</b>"})
    rival_desk.send_event("paid", "their-invoice")
    client.force_login(desk.company.account("root"))
    page = client.get("/admin/messaging/message/").text
    assert "our-invoice" in page
    assert "their-invoice" not in page
    ours, theirs = (
        f"/admin/messaging/message/{d.rows(Message, 'pk')[0]}" for d in (desk, rival_desk)
    )
    assert "&lt;b&gt;late" in client.get(f"{ours}/change/").text
    assert client.get(f"{theirs}/change/").status_code != 200
    assert client.post(f"{ours}/delete/", {"post": "yes"}).status_code == 403
