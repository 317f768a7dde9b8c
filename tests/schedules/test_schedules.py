from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from threading import Barrier

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from bpm.definitions.publishing import publish
from bpm.kernel.errors import Invalid
from bpm.runtime import writer
from bpm.runtime.models import Instance
from bpm.schedules.firing import start_due
from bpm.schedules.models import Schedule
from bpm.tenants.models import SpecialPeriod, WorkingCalendar
from bpm.tenants.scope import tenant_scope
from tests.flows import activity, flow, human
from tests.live import eventually

LIST = "/admin/schedules/schedule/"


def moment(text):
    return datetime.fromisoformat(f"2027-{text}").replace(tzinfo=UTC)


@pytest.fixture
def at(monkeypatch):
    """Move the clock, which starts on Friday 8 January, and let a worker look."""

    def look(text):
        monkeypatch.setattr(timezone, "now", lambda: moment(text))
        return start_due()

    monkeypatch.setattr(timezone, "now", lambda: moment("01-08 08:00"))
    return look


def report(**start):
    steps = {"start": activity("START", **start), "write": human("ann")}
    return flow("start>write>end", **steps) | {"processDefId": "report", "name": "Daily report"}


def schedule(company, cron="0 9 * * *", **start):
    publish(company.caller("root"), report(cron=cron, **start))


def started(company):
    with tenant_scope(company.id):
        return list(
            Instance.objects.order_by("started_at").values_list("version__number", flat=True)
        )


def test_it_starts_once_on_time_and_follows_new_versions(acme, rival, at):
    schedule(acme)
    assert (at("01-08 08:59:59"), started(acme)) == (moment("01-08 09:00"), [])
    at("01-08 09:00")
    at("01-08 09:00")
    schedule(acme, "0 10 * * *")
    at("01-08 10:00")
    publish(acme.caller("root"), report())
    assert (at("01-09 10:00"), started(acme), started(rival)) == (None, [1, 2], [])


def test_after_a_week_of_downtime_it_catches_up_once(acme, at, monkeypatch):
    schedule(acme)
    monkeypatch.setattr(timezone, "now", lambda: moment("01-15 12:00"))
    schedule(acme)
    at("01-15 12:00")
    assert (at("01-15 12:01"), started(acme)) == (moment("01-16 09:00"), [2])


def test_days_off_are_skipped_even_if_declared_late(acme, at):
    schedule(acme, workingTime=True)
    at("01-08 09:00")
    at("01-09 09:00")
    with tenant_scope(acme.id):
        calendar = WorkingCalendar.objects.get()
        SpecialPeriod.objects.create(calendar=calendar, name="Snow", first_day=date(2027, 1, 11))
    at("01-11 09:00")
    assert started(acme) == [1]
    at("01-16 12:00")
    assert started(acme) == [1, 1]


@pytest.mark.parametrize(("start", "due"), [({}, "14:00"), ({"timeZone": "UTC"}, "09:00")])
def test_without_a_zone_of_its_own_it_moves_with_the_tenant(acme, at, start, due):
    schedule(acme, **start)
    acme.tenant.time_zone = "America/New_York"
    acme.tenant.save()
    assert at("01-08 08:01") == moment(f"01-08 {due}")


def test_looking_costs_one_query_while_nothing_is_due(acme, rival, at, django_assert_num_queries):
    schedule(acme)
    schedule(rival)
    with django_assert_num_queries(1):
        at("01-08 08:30")


def test_a_process_that_needs_input_cannot_be_scheduled(acme):
    needs = {"type": "object", "properties": {"month": {"type": "string"}}, "required": ["month"]}
    with pytest.raises(Invalid, match=r"month.*add a `default`"):
        publish(acme.caller("root"), report(cron="0 9 * * *") | {"variables": needs})


def test_admins_see_a_failed_start_and_the_next_goes_ahead(acme, rival, at, client, monkeypatch):
    schedule(acme)
    with monkeypatch.context() as patch:
        patch.setattr(writer, "MAX_VARIABLES_BYTES", 1)
        at("01-08 09:00")
    at("01-09 09:00")
    client.force_login(acme.account("root"))
    page = client.get(LIST).text
    assert "Did not start on Fri 8 Jan 2027, 09:00. The variables would exceed" in page
    assert "Sat 9 Jan 2027, 09:00</a>" in page
    assert "Sun 10 Jan 2027, 09:00" in page
    client.force_login(rival.account("root"))
    assert "Daily report" not in client.get(LIST).text


def test_a_start_cut_off_before_its_commit_is_made_again(acme, at, monkeypatch):
    def lose_connection(_):
        raise OperationalError

    schedule(acme)
    with monkeypatch.context() as patch:
        patch.setattr(Schedule, "save", lose_connection)
        with pytest.raises(OperationalError):
            at("01-08 09:00")
    assert started(acme) == []
    at("01-08 09:01")
    assert started(acme) == [1]


@pytest.mark.django_db(transaction=True)
def test_six_workers_at_once_start_it_once(acme, at):
    schedule(acme)
    together = Barrier(6)

    def work(day):
        together.wait()
        try:
            at(f"01-{day} 09:00")
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        for day in range(10, 15):
            list(pool.map(work, [day] * 6))
    assert started(acme) == [1] * 5


MISS_ONE = """
import sys, django
django.setup()
from django.utils import timezone
from django_scopes import scopes_disabled
from bpm.schedules.models import Schedule
with scopes_disabled():
    Schedule.objects.filter(tenant__slug=sys.argv[1]).update(due_at=timezone.now())
"""


def test_the_running_product_starts_what_is_due(product):
    company = product.company()
    company.publish(report(cron="0 9 29 2 *"))
    product.python(MISS_ONE, company.slug)
    (task,) = eventually(lambda: company.call("ann", "GET", "/tasks")["results"])
    assert task["activityId"] == "write"
