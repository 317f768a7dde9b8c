from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from bpm.tenants.directory import current_directory
from bpm.tenants.models import WorkingCalendar
from bpm.tenants.public_holidays import official_days
from bpm.tenants.scope import tenant_scope

USUAL = {"time_zone": "UTC", "weekdays": list("12345"), "opens": "09:00", "closes": "17:00"}


@pytest.fixture
def save(client, acme):
    client.force_login(acme.account("root"))

    def post(*periods, company=acme, **fields):
        with tenant_scope(company.id):
            url = f"/admin/tenants/workingcalendar/{WorkingCalendar.objects.get().pk}/change/"
        rows = {f"periods-{n}-{k}": v for n, row in enumerate(periods) for k, v in row.items()}
        counts = {"periods-TOTAL_FORMS": len(periods), "periods-INITIAL_FORMS": 0}
        return client.post(url, USUAL | fields | rows | counts)

    return post


def calendar_of(company):
    return current_directory(company.id).calendar


def period(first_day, last_day="", is_worked=False):
    return {"name": "Ours", "first_day": first_day, "last_day": last_day, "is_worked": is_worked}


def test_an_admin_sets_hours_a_shutdown_and_a_stocktaking_day_within_it(save, acme, rival):
    friday = datetime(2027, 1, 8, 16, tzinfo=ZoneInfo("Asia/Shanghai"))
    usual = calendar_of(acme)
    hours = {"closes": "18:00", "break_starts": "12:00", "break_ends": "13:30"}
    special = period("2027-01-13", is_worked=True), period("2027-01-11", "2027-01-15")
    assert save(*special, time_zone="Asia/Shanghai", **hours).status_code == 302
    assert calendar_of(acme).add(friday, "PT6H") == friday.replace(day=13, hour=14, minute=30)
    assert calendar_of(acme).add(friday, "P2D") == friday.replace(day=18)
    assert calendar_of(rival) == usual


def test_a_state_has_its_own_holidays_and_the_company_has_the_last_word(save, acme):
    year = date.today().year + 1  # noqa: DTZ011
    save(period(f"{year}-05-01", is_worked=True), country="DE", subdivision="bayern")
    exceptions = calendar_of(acme).exceptions
    assert (exceptions[date(year, 1, 6)], exceptions[date(year, 5, 1)]) == (False, True)


def test_china_works_on_a_sunday_to_make_up_for_the_spring_festival():
    days = official_days("CN", "", range(2025, 2026))
    assert (days[date(2025, 1, 26)], days[date(2025, 1, 29)]) == (True, False)


@pytest.mark.parametrize(
    ("periods", "fields", "message"),
    [
        ([], {"weekdays": []}, "at least one working day"),
        ([], {"closes": "09:00"}, "must end after it starts"),
        ([], {"break_starts": "12:00"}, "A break needs"),
        ([], {"break_starts": "09:00", "break_ends": "17:00"}, "A break needs"),
        ([], {"country": "DE", "subdivision": "Texas"}, "Choose one of"),
        ([], {"subdivision": "BY"}, "choose a country"),
        ([period("2027-05-02", "2027-05-01")], {}, "on or after the first"),
    ],
)
def test_a_calendar_that_makes_no_sense_is_refused(save, acme, periods, fields, message):
    before = calendar_of(acme)
    assert message in save(*periods, **fields).text
    assert calendar_of(acme) == before


def test_another_tenants_calendar_cannot_be_changed(save, rival):
    save(company=rival, weekdays=["7"])
    assert calendar_of(rival).weekdays == {1, 2, 3, 4, 5}
