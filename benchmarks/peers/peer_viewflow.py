"""django-viewflow on PostgreSQL, with its select_for_update lock and stock models."""

import sys
import time

import django
from django.conf import settings
from harness import BRANCHES, STEPS, WORKLOADS, bench, django_database, latency_ms

USERS, OPEN_TASKS = 200, 100_000
urlpatterns = []


def setup(url):
    settings.configure(
        DATABASES=django_database(url),
        SECRET_KEY="bench",
        USE_TZ=True,
        ALLOWED_HOSTS=["testserver"],
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        INSTALLED_APPS=[
            *(
                f"django.contrib.{app}"
                for app in ("auth", "contenttypes", "sessions", "messages", "staticfiles")
            ),
            "viewflow",
            "viewflow.workflow",
            __name__,
        ],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {
                    "context_processors": [
                        "django.template.context_processors.request",
                        "django.contrib.auth.context_processors.auth",
                    ]
                },
            }
        ],
    )
    django.setup()
    from django.core.management import call_command

    call_command("migrate", verbosity=0)


def add_one(activation):
    activation.process.data["n"] = activation.process.data.get("n", 0) + 1
    activation.process.save(update_fields=["data"])


def build_flow(workload, user):
    from viewflow import this
    from viewflow.workflow import flow, lock
    from viewflow.workflow.flow.views import UpdateProcessView

    def step(then):
        return flow.Function(add_one).Next(getattr(this, then))

    def human(then):
        view = UpdateProcessView.as_view(fields=[])
        return flow.View(view).Assign(lambda _: user).Next(getattr(this, then))

    if workload == "straight":
        nodes = {f"s{i}": step(f"s{i + 1}" if i + 1 < STEPS else "end") for i in range(STEPS)}
    elif workload in BRANCHES:
        nodes = {f"b{i}": step("join") for i in range(BRANCHES[workload])}
        split = flow.Split()
        for name in nodes:
            split = split.Next(getattr(this, name))
        nodes.update(s0=split, join=flow.Join().Next(this.end))
    else:
        gate = flow.If(lambda a: a.process.data["approved"]).Then(this.second).Else(this.end)
        nodes = {
            "s0": step("first"),
            "first": human("gate"),
            "gate": gate,
            "second": human("last"),
            "last": step("end"),
        }
    # Viewflow stores a flow as an import path inside an app, so this file is also its "flows".
    global BenchFlow  # noqa: PLW0603
    sys.modules[f"{__name__}.flows"] = sys.modules[__name__]
    BenchFlow = type(flow.Flow)(
        "BenchFlow",
        (flow.Flow,),
        dict(
            __module__=f"{__name__}.flows",
            lock_impl=lock.select_for_update_lock,
            start=flow.StartHandle().Next(this.s0),
            **nodes,
            end=flow.End(),
        ),
    )
    return BenchFlow


def inbox(run, flow_class, user):
    from django.contrib.auth.models import Permission, User
    from django.db import connection
    from django.test import Client
    from django.urls import path
    from viewflow.urls import Site
    from viewflow.workflow.flow import FlowViewset, WorkflowAppViewset
    from viewflow.workflow.models import Process, Task

    users = [user, *User.objects.bulk_create(User(username=f"u{i}") for i in range(1, USERS))]
    user.user_permissions.set(Permission.objects.filter(codename="view_process"))
    processes = Process.objects.bulk_create(
        (Process(flow_class=flow_class, data={"n": 1}) for _ in range(OPEN_TASKS)), 5000
    )
    Task.objects.bulk_create(
        (
            Task(
                process=p,
                flow_task=flow_class.first,
                flow_task_type="HUMAN",
                status="ASSIGNED",
                owner=users[i % USERS],
            )
            for i, p in enumerate(processes)
        ),
        5000,
    )
    del processes
    connection.cursor().execute("VACUUM ANALYZE")
    app = WorkflowAppViewset(flow_viewsets=[FlowViewset(flow_class)])
    urlpatterns.append(path("", Site(viewsets=[app]).urls))
    client = Client()
    client.force_login(user)
    url = app.reverse("inbox")

    def query():
        tasks = Task.objects.inbox([flow_class], user)
        assert tasks.count() == OPEN_TASKS // USERS
        assert len(tasks[:25]) == 25

    def page():
        response = client.get(url)
        assert response.status_code == 200
        return response

    took = []
    for _ in range(200):
        began = time.perf_counter()
        query()
        took.append(time.perf_counter() - began)
    html = page().content
    run.result.update(
        latency_ms("query", took), page_kb=len(html) / 1024, page_table_rows=html.count(b"<tr")
    )
    run.measure(page, unit="page")


def main(run):
    setup(run.url)
    from django.contrib.auth.models import User
    from viewflow.workflow.models import Task

    user = User.objects.create(username="u0")
    flow_class = build_flow(run.workload, user)

    def start():
        return flow_class.start.run()

    def complete(process_id, stage):
        node = flow_class.first if stage == 1 else flow_class.second
        task = Task.objects.get(process_id=process_id, flow_task=node)
        with task.activation() as activation:
            activation.start(None)
            activation.process.data["approved"] = True
            activation.process.save(update_fields=["data"])
            activation.execute()
        assert stage == 1 or (activation.process.finished and activation.process.data["n"] == 2)

    def whole():
        process = start()
        assert process.finished
        assert process.data["n"] == BRANCHES.get(run.workload, STEPS)

    if run.workload == "inbox":
        inbox(run, flow_class, user)
    elif run.workload == "approval":
        run.measure_approval(lambda: start().pk, complete)
    else:
        run.measure(whole)


if __name__ == "__main__":
    with bench("django-viewflow", "django-viewflow", [*WORKLOADS, "inbox"]) as run:
        main(run)
