import gzip
import time
from decimal import Decimal

import pytest

from bpm.executors import http
from bpm.kernel.errors import ExpressionError, WorkFailed
from bpm.kernel.values import MAX_BYTES

JSON = {"Content-Type": "application/json"}


def test_an_order_is_sent_and_its_answer_read_in_exact_decimals(call, supplier):
    supplier.answer("/orders", b'{"total": 12345678901234567.89}', 201, JSON)

    output = call(
        f"{supplier.url}/orders",
        {"amount": Decimal("0.10"), "who": "李雷"},
        method="post",
        headers={"X-Buyer": "{{ who }}"},
        json={"amount": "{{ amount }}", "note": "for {{ who }}"},
    )

    [sent] = supplier.seen
    assert sent.body.decode() == '{"amount":0.10,"note":"for 李雷"}'
    assert sent.headers["Content-Type"] == "application/json"
    assert sent.headers["Idempotency-Key"] == "key-1"
    assert sent.headers["X-Buyer"].encode("latin-1").decode() == "李雷"
    assert output["status"] == 201
    assert output["headers"]["content-type"] == "application/json"
    assert output["body"] == {"total": Decimal("12345678901234567.89")}


def test_values_in_a_url_stay_text(call, supplier):
    call(supplier.url + "/items/{{ item }}?q={{ item }}", {"item": "a/b?c=d&e#f"})

    assert supplier.seen[0].path == "/items/a%2Fb%3Fc%3Dd%26e%23f?q=a%2Fb%3Fc%3Dd%26e%23f"


def test_a_value_at_the_start_of_a_url_is_the_address(call, supplier):
    call("{{ base }}/items/{{ item }}", {"base": f"{supplier.url}/v2", "item": "a/b"})

    assert supplier.seen[0].path == "/v2/items/a%2Fb"


def test_a_value_cannot_climb_out_of_its_path(call, supplier):
    with pytest.raises(ExpressionError, match="part of its path"):
        call(supplier.url + "/orders/{{ order }}/cancel", {"order": ".."})


def test_a_value_cannot_add_a_header(call, supplier):
    with pytest.raises(ExpressionError, match="X-Note would hold a line break"):
        call(supplier.url, {"note": "hi\r\nX-Admin: yes"}, headers={"X-Note": "{{ note }}"})


@pytest.mark.parametrize(
    ("request_parts", "cause"),
    [
        ({"headers": {"host": "other"}}, "Host is set for you"),
        ({"headers": {"bad name": "x"}}, "not valid in HTTP"),
    ],
)
def test_a_malformed_request_is_not_sent(call, supplier, request_parts, cause):
    with pytest.raises(WorkFailed, match=cause):
        call(supplier.url, **request_parts)
    assert supplier.seen == []


@pytest.mark.parametrize("url", ["", "/orders", "ftp://127.0.0.1/", "http://127.0.0.1:port/"])
def test_a_url_must_be_a_web_address(call, url):
    with pytest.raises(WorkFailed, match="The URL"):
        call("{{ url }}", {"url": url})


def test_a_failure_names_the_service_and_no_secret(call, supplier):
    supplier.answer("/hook/s3cret?key=s3cret", status=503)
    url = supplier.url.replace("//", "//user:s3cret@") + "/hook/s3cret?key=s3cret"

    with pytest.raises(WorkFailed) as failure:
        call(url)

    assert str(failure.value) == (
        f"GET {supplier.url} failed: the answer was 503 Service Unavailable."
    )


@pytest.mark.parametrize(
    ("content", "content_type", "body"),
    [
        (b"", "application/json", None),
        (b"a\0b", "text/plain", "a\ufffdb"),
        (rb'["a\u0000", "\\u0000"]', "application/problem+json", ["a\ufffd", r"\u0000"]),
        (b'\xef\xbb\xbf{"a": 1}', "application/json", {"a": 1}),
        ("金额".encode("gbk"), "text/plain; charset=gbk", "金额"),
    ],
)
def test_an_answer_becomes_process_data(call, supplier, content, content_type, body):
    supplier.answer("/", content, headers={"Content-Type": content_type})

    assert call(supplier.url)["body"] == body


@pytest.mark.parametrize("content", [b"<html>", b"[" * 100_000], ids=["html", "deep"])
def test_broken_json_fails_the_attempt(call, supplier, content):
    supplier.answer("/", content, headers=JSON)

    with pytest.raises(WorkFailed, match="cannot be read as JSON"):
        call(supplier.url)


def test_the_size_limit_counts_unpacked_bytes(call, supplier):
    supplier.answer("/", gzip.compress(b"a" * MAX_BYTES * 2), headers={"Content-Encoding": "gzip"})

    with pytest.raises(WorkFailed, match="larger than"):
        call(supplier.url)


@pytest.mark.parametrize("opening", [b"HTTP/1.0 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_service_that_drips_is_cut_off(call, supplier, monkeypatch, opening):
    def drip(handler):
        handler.wfile.write(opening)
        for _ in range(300):
            handler.wfile.write(b"a")
            time.sleep(0.01)

    supplier.answers["/"] = drip
    monkeypatch.setattr(http, "MAX_SECONDS", 0.1)

    with pytest.raises(WorkFailed, match="did not answer in time"):
        call(supplier.url)


def test_one_call_leaves_no_cookie_for_the_next(call, supplier):
    supplier.answer("/", headers={"Set-Cookie": "session=acme"})

    call(supplier.url)
    call(supplier.url)

    assert "Cookie" not in supplier.seen[1].headers


def test_headers_follow_a_redirect_only_within_the_service(call, supplier, settings):
    settings.OODER_ALLOW_HOSTS = ["127.0.0.1", "localhost"]
    elsewhere = supplier.url.replace("127.0.0.1", "localhost")
    supplier.answer("/a", status=307, headers={"Location": "/b"})
    supplier.answer("/b", status=307, headers={"Location": f"{elsewhere}/c"})

    call(f"{supplier.url}/a", headers={"X-Key": "s3cret"})

    assert [seen.headers["X-Key"] for seen in supplier.seen] == ["s3cret", "s3cret", None]


@pytest.mark.parametrize(("status", "cause"), [(307, "more than 5 times"), (301, "has moved")])
def test_a_redirect_that_leads_nowhere_fails_the_attempt(call, supplier, status, cause):
    supplier.answer("/", status=status, headers={"Location": "/"})

    with pytest.raises(WorkFailed, match=cause):
        call(supplier.url, method="POST")
