"""A signal wakes all who wait when it is sent, and nobody else."""

from django.utils import timezone
from django_scopes import scopes_disabled

from bpm.messaging import signals
from bpm.messaging.models import Recipient, Signal
from bpm.runtime.jobs.running import MAX_CLAIMS, run_due_jobs
from bpm.runtime.models import Job


def test_a_signal_wakes_the_whole_company_and_is_not_kept(desk, rival_desk):
    process = desk.waiting_for("closed", eventType="signal")
    waiting = [desk.start(process) for _ in range(3)]
    choosy = desk.start(desk.waiting_for("closed", eventType="signal", condition="output.q == 2"))
    by_message = desk.start(desk.waiting_for("closed"))
    theirs = rival_desk.start(rival_desk.waiting_for("closed", eventType="signal"))
    assert desk.send_event("closed", payload={"q": 1}).subscribers == 4
    assert [desk.got(each) for each in waiting] == [{"q": 1}] * 3
    assert [desk.got(each) for each in (choosy, by_message, desk.start(process))] == [None] * 3
    assert rival_desk.got(theirs) is None
    assert desk.rows(Signal, "pk") == desk.rows(Recipient, "pk") == desk.rows(Job, "kind") == []


def test_a_large_signal_is_left_to_a_worker_and_reaches_only_those_who_waited(desk, monkeypatch):
    monkeypatch.setattr(signals, "WOKEN_BY_SENDER", 0)
    monkeypatch.setattr(signals, "_BATCH", 2)
    process = desk.waiting_for("closed", eventType="signal")
    gone, *waiting = (desk.start(process) for _ in range(5))
    desk.send_event("closed")
    late = desk.start(process)
    desk.operate_on_instance(gone.id, "TERMINATE", "Not needed")
    run_due_jobs()
    assert [desk.got(each) for each in (gone, *waiting, late)] == [None, {}, {}, {}, {}, None]


def test_a_subscriber_that_keeps_killing_the_worker_does_not_hold_up_the_rest(desk, monkeypatch):
    monkeypatch.setattr(signals, "WOKEN_BY_SENDER", 0)
    process = desk.waiting_for("closed", eventType="signal")
    deadly, other = desk.start(process), desk.start(process)
    desk.send_event("closed")
    with scopes_disabled():
        Job.objects.update(claims=MAX_CLAIMS, due_at=timezone.now())
    run_due_jobs()
    assert [(t.instance_id, t.reason_code) for t in desk.tasks()] == [
        (deadly.id, "RETRY_EXHAUSTED")
    ]
    assert desk.got(other) == {}
