import pytest
from django.test import Client

from bpm.definitions.writing import write_yaml
from bpm.kernel.values import dumps

URL = "/api/v1/definitions"


def client_of(company, username):
    return Client(headers={"Authorization": f"Bearer {company.token(username)}"})


def test_an_admin_publishes_json_and_yaml_and_everyone_sees_the_latest(acme, rival, purchase):
    admin = client_of(acme, "root")

    first = admin.post(URL, dumps(purchase), "application/json")
    second = admin.post(URL, write_yaml(purchase), "application/yaml")

    assert (first.status_code, first.json()) == (201, {"processDefId": "purchase", "version": 1})
    assert second.json()["version"] == 2
    assert client_of(acme, "ann").get(URL).json()["results"] == [
        {
            "processDefId": "purchase",
            "version": 2,
            "name": "Purchase approval",
            "classification": "finance",
            "roundType": None,
            "retired": False,
            "mayStart": True,
        }
    ]
    assert client_of(rival, "root").get(URL).json() == {"results": [], "next": None}


def test_the_list_comes_in_pages(acme, purchase):
    admin = client_of(acme, "root")
    for name in "cab":
        admin.post(URL, dumps(purchase | {"processDefId": name}), "application/json")

    first = admin.get(URL, {"limit": 2}).json()
    rows = first["results"] + admin.get(first["next"]).json()["results"]

    assert [row["processDefId"] for row in rows] == ["a", "b", "c"]


def test_others_may_not_publish(acme, purchase):
    assert client_of(acme, "ann").post(URL, dumps(purchase), "application/json").status_code == 403


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "processDefId"),
        ("[]", "must be an object"),
        ('{"name": 1,}', "line 1"),
        ('{"name": "a", "name": "b"}', "given twice"),
    ],
)
def test_a_bad_body_is_refused_with_its_cause(acme, body, cause):
    answer = client_of(acme, "root").post(URL, body, "application/json")

    assert answer.status_code == 422
    assert cause in answer.json()["detail"]
