"""The plumbing under every endpoint, through two small ones of its own."""

from base64 import b64encode

import pytest
from django.test import Client
from django.urls import path
from rest_framework import serializers
from rest_framework.response import Response

from bpm.kernel import errors
from bpm.kernel.values import MAX_BYTES
from bpm.rest.serializers import StrictSerializer
from bpm.rest.views import TenantView
from bpm.tenants.models import Membership
from ooder.urls import urlpatterns as site_urls

pytestmark = pytest.mark.urls(__name__)


class Order(StrictSerializer):
    item = serializers.CharField()
    data = serializers.DictField(required=False)


class Orders(TenantView):
    def post(self, request):
        return Response(Order.parse(request.data))

    def get(self, request):
        raise getattr(errors, request.query_params["refusal"])("No.")


class People(TenantView):
    def get(self, request):
        return self.page(Membership.objects.all(), lambda page: [m.account.email for m in page])


urlpatterns = [path("api/orders", Orders.as_view()), path("api/people", People.as_view())]
urlpatterns += site_urls


@pytest.fixture
def ann(acme):
    return Client(headers={"Authorization": f"Bearer {acme.token('ann')}"})


def post(client, body):
    return client.post("/api/orders", body, "application/json")


def problem(response, status):
    assert (response.status_code, response["Content-Type"]) == (status, "application/problem+json")
    assert response.json()["status"] == status
    return response.json()


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer wrong", "Basic YTpi", "Bearer é"])
def test_a_call_without_a_valid_token_gets_401(client, db, header):
    response = client.get("/api/people", headers={"Authorization": header})
    problem(response, 401)
    assert response["WWW-Authenticate"] == "Bearer"


def test_a_session_reads_freely_and_writes_only_with_a_csrf_token(acme):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(acme.account("ann"))
    assert browser.get("/api/people").status_code == 200
    assert "CSRF" in problem(post(browser, {"item": "pen"}), 403)["detail"]


def test_decimals_come_back_digit_for_digit(ann):
    body = '{"item":"pen","data":{"price":12345678901234567890.10}}'
    assert post(ann, body).text == body


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        pytest.param(b'{"item": ', "not valid JSON", id="cut off"),
        pytest.param(b'{"item": NaN}', "not valid JSON", id="NaN"),
        pytest.param(b'{"item": "\xff"}', "not valid JSON", id="not UTF-8"),
        pytest.param(b'{"item": "\\u0000"}', "NUL", id="NUL"),
        pytest.param(b"1e99999999999999999999999", "out of range", id="exponent"),
        pytest.param(b"9" * 5000, "out of range", id="digits"),
        pytest.param(b"[" * 40 + b"]" * 40, "nested", id="deep"),
        pytest.param(b"[" * 100_000, "nested", id="very deep"),
        pytest.param(b" " * MAX_BYTES + b"{}", "larger", id="large"),
        pytest.param(b"[]", "Expected a dictionary", id="list"),
        pytest.param(b"null", "Expected an object", id="null"),
    ],
)
def test_a_bad_body_gets_422_and_its_cause(ann, body, cause):
    assert cause in problem(post(ann, body), 422)["detail"]


def test_unknown_and_missing_fields_are_reported_together(ann):
    assert problem(post(ann, {"itme": "pen"}), 422)["errors"] == [
        {"place": "itme", "message": "Unknown field. The fields are: item, data."},
        {"place": "item", "message": "This field is required."},
    ]


@pytest.mark.parametrize(
    ("refusal", "status"),
    [("Invalid", 422), ("Forbidden", 403), ("NotFound", 404), ("Conflict", 409)],
)
def test_each_refusal_has_its_status(ann, refusal, status):
    assert problem(ann.get("/api/orders", {"refusal": refusal}), status)["detail"] == "No."


def test_wrong_paths_methods_and_formats_are_problems_too(ann):
    assert "trailing slash" in problem(ann.get("/api/people/"), 404)["detail"]
    problem(ann.delete("/api/people"), 405)
    problem(ann.post("/api/orders", {"item": "a form"}), 415)


def test_following_next_lists_the_callers_tenant_once(ann, rival):
    emails, address = [], "/api/people?limit=3"
    while address:
        page = ann.get(address).json()
        emails, address = emails + page["results"], page["next"]
    assert len(emails) == len(set(emails)) == 7
    assert all(email.endswith("@acme.example") for email in emails)


@pytest.mark.parametrize("cursor", ["é", b64encode(b"p=text").decode(), "bz1h"])
def test_a_made_up_cursor_gets_422(ann, cursor):
    problem(ann.get("/api/people", {"cursor": cursor}), 422)


@pytest.mark.urls("ooder.urls")
def test_the_api_describes_itself_with_no_outside_script(client):
    assert client.get("/api/v1/schema").json()["info"]["title"] == "Ooder"
    page = client.get("/api/v1/docs").text
    assert "/static/drf_spectacular_sidecar/" in page
    assert "https://" not in page
