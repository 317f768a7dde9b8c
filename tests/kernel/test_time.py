from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from bpm.kernel.calendars import Calendar
from bpm.kernel.cron import next_occurrence
from bpm.kernel.errors import Invalid
from bpm.kernel.validation import validate
from tests.flows import activity, edge, flow, graph, human, on_event
from tests.memory import COMPANY, MONDAY, Case

BERLIN = ZoneInfo("Europe/Berlin")
OFFICE = Calendar(BERLIN)
HOUR = timedelta(hours=1)


def berlin(text):
    return datetime.fromisoformat(f"2027-{text}").replace(tzinfo=BERLIN).astimezone(UTC)


def waiting(**config):
    wait = activity("AGENT_EVENT", eventType="timer", **config)
    return flow("start>ready>wait", on_event("wait", "end"), ready=human("ann"), wait=wait)


def reached(definition, calendar=OFFICE, **variables):
    """Ann sends it on at 10:00 in Berlin, on Monday 4 January."""
    case = Case(definition, **variables)
    case.directory = replace(COMPANY, calendar=calendar)
    case.do("ann:ready")
    return case


@pytest.mark.parametrize(
    ("start", "duration", "due"),
    [
        ("01-08 16:00", "P1D", "01-11 16:00"),
        ("01-08 09:00", "P1D", "01-11 09:00"),
        ("01-08 09:00", "PT8H", "01-08 17:00"),
        ("01-08 16:00", "PT2H", "01-11 10:00"),
        ("01-08 16:00", "PT24H", "01-13 16:00"),
        ("01-08 16:00", "P1DT2H", "01-12 10:00"),
        ("01-08 16:00", "P0.5D", "01-11 12:00"),
        ("01-08 16:00", "P1W", "01-15 16:00"),
        ("01-08 17:00", "P1D", "01-11 17:00"),
        ("01-09 11:00", "P1D", "01-11 17:00"),
        ("01-09 11:00", "PT0S", "01-09 11:00"),
        ("03-26 16:00", "P1D", "03-29 16:00"),
        ("10-29 16:00", "PT2H", "11-01 10:00"),
    ],
)
def test_working_time_from_a_friday(start, duration, due):
    assert OFFICE.add(berlin(start), duration) == berlin(due)


def test_holidays_and_breaks_do_not_count_and_extra_days_do():
    friday = berlin("01-08 16:00")
    holiday = replace(OFFICE, exceptions={date(2027, 1, 11): False})
    saturday = replace(OFFICE, exceptions={date(2027, 1, 9): True})
    lunch = replace(OFFICE, hours=((9 * HOUR, 12 * HOUR), (13 * HOUR, 18 * HOUR)))
    assert holiday.add(friday, "P1D") == berlin("01-12 16:00")
    assert saturday.add(friday, "P1D") == berlin("01-09 16:00")
    assert lunch.add(friday, "PT6H") == berlin("01-11 14:00")


def test_a_night_on_which_clocks_change_has_the_hours_that_really_pass():
    always = Calendar(BERLIN, frozenset(range(1, 8)), ((0 * HOUR, 24 * HOUR),))
    for start in (berlin("03-27 22:00"), berlin("10-30 22:00")):
        assert always.add(start, "PT30H") == start + 30 * HOUR


@pytest.mark.parametrize(
    ("cron", "first_day", "expected"),
    [
        ("0 9 * * *", "03-27", ["27 09:00", "28 09:00", "29 09:00"]),
        ("0 9 * * *", "10-30", ["30 09:00", "31 09:00", "01 09:00"]),
        ("30 2 * * *", "03-27", ["27 02:30", "28 03:00", "29 02:30"]),
        ("30 2 * * *", "10-30", ["30 02:30", "31 02:30", "01 02:30"]),
        ("30 1 * * *", "03-27", ["27 01:30", "28 01:30", "29 01:30"]),
        ("30 1 * * *", "10-30", ["30 01:30", "31 01:30", "01 01:30"]),
    ],
)
def test_a_daily_time_comes_once_a_day_whenever_it_is_asked_for(cron, first_day, expected):
    moments = [berlin(f"{first_day} 00:00") + n * HOUR / 4 for n in range(49 * 4 - 3)]
    answers = {moment: next_occurrence(cron, BERLIN, moment) for moment in moments}
    assert all(answer > moment for moment, answer in answers.items())
    assert [f"{t.astimezone(BERLIN):%d %H:%M}" for t in sorted({*answers.values()})] == expected


@pytest.mark.parametrize(
    ("config", "due"),
    [
        ({"after": "PT8H"}, "01-04 18:00"),
        ({"after": "PT8H", "workingTime": True}, "01-05 10:00"),
        ({"at": "2027-01-06"}, "01-06 00:00"),
        ({"at": "{{ deadline }}"}, "01-06 12:00"),
        ({"at": "{{ deadline }}", "timeZone": "Asia/Shanghai"}, "01-06 05:00"),
        ({"at": "{{ deadline }}Z", "timeZone": "Asia/Shanghai"}, "01-06 13:00"),
        ({"cron": "0 10 * * *"}, "01-05 10:00"),
        ({"cron": "0 9 * * *", "timeZone": "America/New_York"}, "01-04 15:00"),
        ({"cron": "0 8 9-20 * *", "workingTime": True}, "01-11 08:00"),
    ],
)
def test_a_timer_fires_at_its_time_and_not_before(config, due):
    case = reached(waiting(**config), deadline="2027-01-06 12:00")
    case.wait(seconds=(berlin(due) - MONDAY).total_seconds() - 1)
    assert case.status == "PAUSED"
    case.wait(seconds=1)
    assert case.status == "COMPLETED"


def test_a_deadline_in_the_past_fires_at_once():
    case = reached(waiting(at="{{ deadline }}"), deadline="1999-12-31")
    case.wait(seconds=0)
    assert case.status == "COMPLETED"


@pytest.mark.parametrize("deadline", ["secret", None, 7, "2027-02-30", "9999-12-31T23:59:59Z"])
def test_a_deadline_that_is_no_time_goes_to_an_admin(deadline):
    case = reached(waiting(at="{{ deadline }}"), deadline=deadline)
    assert case.escalations() == [("wait", "EXPRESSION_ERROR")]
    assert "secret" not in str([data for name, data in case.events if name == "guard_escalation"])


def review_within(timeout):
    review = human("bob", timeout=timeout, workingTime=True)
    late = edge("review", "end_late", trigger="timeout")
    return flow("start>ready>review>end", late, ready=human("ann"), review=review)


def test_a_timeout_counts_working_time():
    assert reached(review_within("P5D")).state.clock.due_at == berlin("01-11 10:00")


@pytest.mark.parametrize(
    "definition", [review_within("P700D"), waiting(cron="* * * * SUN", workingTime=True)]
)
def test_a_time_that_the_calendar_never_reaches_goes_to_an_admin(definition):
    case = reached(definition, replace(OFFICE, weekdays=frozenset({1})))
    assert [reason for _, reason in case.escalations()] == ["EXPRESSION_ERROR"]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({}, "no time. Give exactly one of"),
        ({"after": "PT1H", "cron": "0 9 * * *"}, "gives `after`, `cron`"),
        ({"after": "P800D", "workingTime": True}, "over 730 days"),
        ({"after": "PT1H", "timeZone": "UTC"}, "does not apply to `after`"),
        ({"at": "2030-01-01", "workingTime": True}, "does not apply to `at`"),
        ({"at": "deadline"}, "A variable goes in"),
        ({"cron": "0 0 9 * * *"}, "does not have 5 fields"),
        ({"cron": "0 25 * * *"}, "bad hour"),
        ({"cron": "0 9 30 2 *"}, "bad day-of-month"),
        ({"cron": "0 9 */31 * MON#2"}, "never comes"),
        ({"cron": "0 9 * * *", "timeZone": "europe/berlin"}, "Did you mean `Europe/Berlin`"),
        ({"cron": "0 9 * * *", "timeZone": "../../etc"}, "is not a time zone"),
    ],
)
def test_a_faulty_timer_is_refused_with_a_mend(config, message):
    with pytest.raises(Invalid, match=message):
        validate(waiting(**config), None)


def test_a_subprocess_has_no_schedule():
    inner = graph("first>end_inner", first=activity("START", cron="0 9 * * *"))
    with pytest.raises(Invalid, match="starts when it is reached"):
        validate(flow("start>part>end", part=activity("SUBPROCESS", **inner)), None)
