"""The admin's heavy pages, each at one size and at ten times that: a designer edit, the reports,
the stuck requests and the audit export.

It uses the database in DATABASE_URL, which must be a scratch one, or else a temporary SQLite file.
"""

import argparse
import os
import re
import statistics
import tempfile
import time
from datetime import timedelta
from itertools import pairwise

import django

ROUNDS = 5
OPEN_ONE_IN = 50
APPROVAL = {
    "activityType": "HUMAN",
    "humanMode": "APPROVAL",
    "config": {"assignee": {"users": ["bob"]}, "operations": ["RETURN"], "due": {"within": "P2D"}},
}


def approvals(name, count):
    steps = {f"s{n}": APPROVAL for n in range(count)}
    steps = {"start": {"activityType": "START"}, **steps, "end": {"activityType": "END"}}
    return {
        "processDefId": name,
        "activities": [{"activityId": key, **step} for key, step in steps.items()],
        "transitions": [{"sourceId": a, "targetId": b} for a, b in pairwise(steps)],
    }


def found_company():
    """Gives the tenant's id and its admin's browser."""
    from django.test import Client

    from bpm.tenants.importing import PersonRow, import_people
    from bpm.tenants.models import Account
    from bpm.tenants.services import create_tenant

    tenant_id = create_tenant("acme", "Acme").pk
    roles = {"root": ("admin",), "ann": (), "bob": ()}
    import_people(tenant_id, [PersonRow(u, u, f"{u}@acme.example", u, r) for u, r in roles.items()])
    client = Client(SERVER_NAME="localhost")
    client.force_login(Account.objects.get(email="root@acme.example"))
    return tenant_id, client


def publish(name, steps):
    from bpm.definitions.models import Process
    from ooder.api import Actor

    Actor("acme", "root").publish(approvals(name, steps))
    return Process.objects.get(process_def_id=name).pk


def request(process, *, finished):
    from ooder.api import Actor

    instance = Actor("acme", "ann").start(process, {"amount": 250})
    while finished and instance.open_tasks:
        task = instance.open_tasks[0]
        instance = Actor("acme", "bob").operate(task.id, "SEND", decision="approve")
    return instance.id


def copy_request(original, times):
    """Copies are spread over the last four weeks. Their journals would not pass `audit verify`."""
    from uuid import uuid4

    from django.db import connection, transaction

    from bpm.runtime.models import Chapter, Instance, Task, Visit

    copies = [(uuid4(), timedelta(days=28) * n / times) for n in range(times)]
    keys = {Instance: "id", Visit: "instance_id", Task: "instance_id", Chapter: "instance_id"}
    with transaction.atomic():
        for model, key in keys.items():
            columns = [f.attname for f in model._meta.concrete_fields if not f.db_returning]
            for row in model.objects.filter(**{key: original}).values(*columns):
                times_of_row = {c: v for c, v in row.items() if hasattr(v, "tzinfo")}
                rows = (
                    row | {key: pk} | {column: at - age for column, at in times_of_row.items()}
                    for pk, age in copies
                )
                model.objects.bulk_create((model(**each) for each in rows), batch_size=500)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def report(what, size, action, rounds=ROUNDS):
    """Processor time is this process's alone, so it leaves out PostgreSQL's."""
    walls, cpus = [], []
    for _ in range(rounds):
        wall, cpu = time.perf_counter(), time.process_time()
        action()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    wall, cpu = statistics.median(walls), statistics.median(cpus)
    print(f"{what:<16}{size:>9,}{wall:>9.3f} s{cpu:>9.3f} s of CPU", flush=True)


def page(client, url):
    response = client.get(url)
    assert response.status_code == 200, url
    return response.text


def time_designer(client, steps):
    """An edit is the press of a button, and the page that is drawn after it."""
    url = f"/admin/designer/{publish(f'chain{steps}', steps)}/?panel=insert&at=transitions/3"
    shown = [page(client, url)]

    def edit():
        opened = re.search(r'name="opened" value="(\w+)"', shown[-1])[1]
        pressed = client.post(url, {"action": "insert", "kind": "approval", "opened": opened})
        assert "panel=step" in pressed.url
        shown.append(page(client, pressed.url))

    report("designer edit", steps, edit)


def time_requests(client, tenant_id, sizes):
    from functools import partial

    from bpm.tenants.directory import Caller, current_directory
    from humantasks.audit.exporting import table, write_csv
    from humantasks.audit.search import AuditSearch

    def export():
        search = AuditSearch(Caller.of(current_directory(tenant_id), "root"), {})
        assert search.is_valid()
        with tempfile.TemporaryFile() as file:
            write_csv(table(search), file)

    pages = {
        "all reports": "/admin/reports/",
        "one report": f"/admin/reports/{publish('purchase', 2)}/",
        "stuck requests": "/admin/requests/?status=stuck",
    }
    finished, running = request("purchase", finished=True), request("purchase", finished=False)
    for had, size in pairwise([2, *sizes]):
        still_open = (size - had) // OPEN_ONE_IN
        copy_request(running, still_open)
        copy_request(finished, size - had - still_open)
        for what, url in pages.items():
            report(what, size, partial(page, client, url))
        report("audit as CSV", size, export, rounds=3)


def main(args):
    from django.core.management import call_command

    from bpm.tenants.scope import tenant_scope

    call_command("migrate", verbosity=0)
    tenant_id, client = found_company()
    with tenant_scope(tenant_id):
        for steps in (args.steps // 10, args.steps):
            time_designer(client, steps)
        time_requests(client, tenant_id, [args.requests // 10, args.requests])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--requests", type=int, default=10_000)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(OODER_HOME=home, DJANGO_SETTINGS_MODULE="ooder.settings")
        django.setup()
        main(parser.parse_args())
