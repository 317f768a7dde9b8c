from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.test import Client

from ooder.api import Forbidden, Invalid, NotFound
from tests.flows import approval

URL = "/api/v1/substitutions"
NOW = datetime.now(UTC)
AWAY = {
    "username": "bob",
    "substitute": "eve",
    "start": "2020-01-01T00:00:00Z",
    "end": "2099-01-01T00:00:00Z",
}


def days(first, last):
    return NOW + timedelta(days=first), NOW + timedelta(days=last)


def api(company, username):
    return Client(headers={"Authorization": f"Bearer {company.token(username)}"})


def test_a_substitute_holds_old_tasks_until_it_is_cancelled(staff, acme, rival):
    staff.ask(approval("bob"))
    made = api(acme, "root").post(URL, AWAY, "application/json")
    assert (made.status_code, made.json()["createdBy"]) == (201, "root")
    assert staff.holders() == ["bob", "eve"]
    assert api(acme, "eve").get(URL).json()["results"] == [made.json()]
    assert api(acme, "dan").get(URL).json()["results"] == []

    one = f"{URL}/{made.json()['id']}"
    tries = [(rival, "root"), (acme, "dan"), (acme, "eve"), (acme, "bob"), (acme, "bob")]
    assert [api(*who).delete(one).status_code for who in tries] == [404, 404, 403, 204, 404]
    assert staff.holders() == ["bob"]


@pytest.mark.parametrize(
    ("caller", "change", "status"),
    [
        ("eve", {}, 403),
        ("root", {"substitute": "root"}, 403),
        ("bob", {"substitute": "bob"}, 422),
        ("bob", {"substitute": "nobody"}, 422),
        ("bob", {"end": "2019-01-01T00:00:00Z"}, 422),
        ("bob", {"end": "2099-01-01T00:00:00"}, 422),
        ("bob", {"end": "9999-12-31T23:59:59Z"}, 422),
    ],
)
def test_what_is_refused(staff, acme, caller, change, status):
    assert api(acme, caller).post(URL, AWAY | change, "application/json").status_code == status
    assert staff.root.substitutions() == []


def test_an_admin_cannot_reach_someones_tasks_through_a_third_person(staff):
    staff.eve.add_substitution("root", *days(0, 9))
    with pytest.raises(Forbidden):
        staff.root.add_substitution("eve", *days(0, 9), username="bob")


def test_a_cycle_is_refused_only_if_all_of_it_holds_at_once(staff):
    staff.bob.add_substitution("dan", *days(0, 5))
    staff.dan.add_substitution("eve", *days(3, 9))
    with pytest.raises(Invalid, match="come back"):
        staff.eve.add_substitution("bob", *days(4, 6))
    later = staff.eve.add_substitution("bob", *days(5, 9))
    assert staff.eve.add_substitution("bob", *days(5, 9)) == later
    with pytest.raises(NotFound):
        staff.ann.cancel_substitution(later.pk)


def test_two_people_who_name_each_other_at_once_make_no_cycle(committed):
    together = Barrier(2)

    def name(actor, substitute, period):
        try:
            together.wait()
            return bool(actor.add_substitution(substitute, *period))
        except Invalid:
            return False
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        for day in range(8):
            pair = [committed.bob, committed.dan], ["dan", "bob"], [days(day, day + 1)] * 2
            assert sorted(pool.map(name, *pair)) == [False, True]


def test_days_away_are_whole_days_in_the_persons_own_zone(staff, acme, client):
    client.force_login(acme.account("bob"))
    client.post("/profile", {"time_zone": "Asia/Shanghai"})
    year = NOW.year + 1
    form = {"substitute": "eve", "start": f"{year}-03-01", "end": f"{year}-03-02"}
    page = client.post("/out-of-office", form, follow=True).text
    (away,) = staff.bob.substitutions()
    assert away.end == datetime(year, 3, 2, 16, tzinfo=UTC)
    assert "Eve stands in for you" in page
    assert f"March 2, {year}" in page


def test_the_language_is_the_browsers_until_one_is_chosen(acme):
    browser = Client(headers={"Accept-Language": "zh-CN"})
    browser.force_login(acme.account("bob"))
    assert 'lang="zh-hans"' in browser.get("/").text
    browser.post("/profile", {"language": "en"})
    assert 'lang="en"' in browser.get("/").text


def test_the_admin_keeps_the_same_rules(staff, acme, client):
    client.force_login(acme.account("root"))
    page = "/admin/tenants/substitution/"
    period = {"start_0": "2020-01-01", "start_1": "9:00", "end_0": "2099-01-01", "end_1": "9:00"}
    form = period | {"person": staff.id_of("bob")}
    refused = client.post(f"{page}add/", form | {"substitute": staff.id_of("root")})
    assert "cannot make themselves" in refused.text
    client.post(f"{page}add/", form | {"substitute": staff.id_of("eve")})
    (made,) = staff.bob.substitutions()
    assert made.created_by == "root"
    client.post(page, {"action": "cancel", "_selected_action": made.pk})
    assert staff.bob.substitutions() == []
    assert client.get(f"{page}{made.pk}/change/").context["original"].cancelled_by == "root"
