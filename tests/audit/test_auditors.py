"""Walks every address of the admin, so that a page added later is covered too."""

import re

from django.contrib.admindocs.views import simplify_regex
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver

from bpm.tenants.admin_site import site

READABLE = ("/admin/", "/admin/audit/", "/admin/jsi18n/")
NEVER = re.compile(r"/admin/(tenants|executors)/\w+/|.*/(add|delete|import|autocomplete)/$")


def addresses(patterns, request_id, prefix="/admin"):
    for pattern in patterns:
        route = prefix.rstrip("/") + simplify_regex(str(pattern.pattern))
        if isinstance(pattern, URLResolver):
            yield from addresses(pattern.url_patterns, request_id, route)
        elif pattern.name not in (None, "login", "logout", "app_list"):
            yield re.sub(r"<[^>]+>", "1", re.sub(r"<uuid:\w+>", request_id, route))


def test_an_auditor_reads_what_is_marked_and_changes_nothing(purchases, acme):
    ruth, ann = Client(), Client()
    ruth.force_login(acme.account("ruth"))
    ann.force_login(acme.account("ann"))
    assert 'href="/admin/"' in ruth.get("/").text
    assert 'href="/admin/"' not in ann.get("/").text
    walked = list(addresses(site.get_urls(), purchases.start().id))
    assert {*READABLE, "/admin/tenants/membership/import/"} <= set(walked)
    for address in walked:
        with CaptureQueriesContext(connection) as queries:
            read, written = ruth.get(address).status_code, ruth.post(address).status_code
        assert written == 403, address
        assert not [q for q in queries if q["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]
        if address in READABLE:
            assert read == 200, address
        elif NEVER.match(address):
            assert read == 403, address
        assert ann.get(address, follow=True).status_code == 403, address
    assert ruth.post("/admin/logout/").status_code == 302
