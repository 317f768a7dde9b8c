"""Times the inbox page with 100,000 open tasks over 200 people, as the peers' pages are timed.

scripts/with-servers sh -c 'python benchmarks/inbox.py $DATABASE_URL inbox'
"""

import os
import tempfile

import django
from peers.harness import bench

PEOPLE, TEAMS = 200, 10
PAGES = {
    "inbox": "/",
    "due": "/?sort=due",
    "search": "/?q=laptop",
    "field": "/?processDefId=purchase&field.amount.min=1000&field.amount.max=3000",
}
PURCHASE = {
    "processDefId": "purchase",
    "name": "Purchase",
    "title": "{{ item }}",
    "variables": {
        "type": "object",
        "properties": {
            "item": {"type": "string"},
            "amount": {"type": "number", "x-currency": "USD"},
            "neededBy": {"type": "string", "format": "date"},
            "approver": {"type": "string"},
        },
    },
    "activities": [
        {"activityId": "start", "activityType": "START"},
        {
            "activityId": "approval",
            "activityType": "HUMAN",
            "humanMode": "APPROVAL",
            "config": {"assignee": {"expression": "approver"}, "due": {"within": "P3D"}},
        },
        {"activityId": "end", "activityType": "END"},
    ],
    "transitions": [
        {"sourceId": "start", "targetId": "approval"},
        {"sourceId": "approval", "targetId": "end"},
    ],
}


def found_company():
    """Each person holds one task, which the engine itself made."""
    from bpm.tenants.importing import PersonRow, import_people
    from bpm.tenants.services import create_tenant
    from ooder.api import Actor

    rows = [
        PersonRow(f"u{n}", f"u{n}", f"u{n}@acme.example", f"User {n}", (f"team{n % TEAMS}",))
        for n in range(PEOPLE)
    ]
    root = PersonRow("root", "root", "root@acme.example", "Root", ("admin",))
    import_people(create_tenant("acme", "Acme").pk, [root, *rows])
    Actor("acme", "root").publish(PURCHASE)
    for n in range(PEOPLE):
        values = {"item": "Laptop", "amount": 1, "neededBy": "2030-01-01", "approver": f"u{n}"}
        Actor("acme", f"u{(n + 1) % PEOPLE}").start("purchase", values)


def multiply(times):
    """Copies are interleaved, so that one person's rows lie all over the table, as they would."""
    from django.db import connection

    from bpm.runtime.models import Instance, Task

    earlier = "{} - n * interval '1 minute'".format
    new_id = "md5({}::text || n)::uuid".format
    changes = {
        Instance: {
            "id": new_id("id"),
            "started_at": earlier("started_at"),
            "variables": "variables || jsonb_build_object('amount', n * 10.25)",
        },
        Task: {"instance_id": new_id("instance_id"), "opened_at": earlier("opened_at")},
    }
    with connection.cursor() as cursor:
        for model, changed in changes.items():
            table, quote = model._meta.db_table, connection.ops.quote_name
            columns = [field.column for field in model._meta.concrete_fields]
            values = ", ".join(changed.get(column, quote(column)) for column in columns)
            cursor.execute(
                f"INSERT INTO {table} ({', '.join(map(quote, columns))}) "
                f"SELECT {values} FROM generate_series(1, %s) n, {table} ORDER BY n",
                [times - 1],
            )
        cursor.execute("VACUUM ANALYZE")


def page_reader(run):
    from django.core.management import call_command
    from django.test import Client

    from bpm.tenants.models import Account
    from humantasks.pages.lists import PAGE_SIZE

    call_command("migrate", verbosity=0)
    found_company()
    multiply(int(run.args.tasks) // PEOPLE)
    client = Client(SERVER_NAME="localhost")
    client.force_login(Account.objects.get(email="u0@acme.example"))

    def page():
        response = client.get(PAGES[run.workload])
        assert response.content.count(b'class="row"') == PAGE_SIZE

    return page


if __name__ == "__main__":
    with (
        bench("ooder", "ooder", list(PAGES), [("--tasks", 100_000)]) as run,
        tempfile.TemporaryDirectory() as home,
    ):
        os.environ.update(
            DATABASE_URL=run.url, OODER_HOME=home, DJANGO_SETTINGS_MODULE="ooder.settings"
        )
        django.setup()
        run.measure(page_reader(run), unit="page")
