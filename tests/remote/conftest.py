import json
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

import pytest

from bpm.executors.models import Connection
from bpm.runtime.jobs.leases import JobId
from bpm.runtime.jobs.running import run_job
from bpm.runtime.models import Job
from bpm.tenants.encryption import Secret
from bpm.tenants.scope import tenant_scope
from ooder.api import Actor
from tests.flows import activity, flow


class HeadOffice(ThreadingHTTPServer):
    """Stands in for the other server. Its next answers are `mishaps`: a status and a detail,
    or None to do the work and lose the answer."""

    token = "head-office-token"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.orders, self.children, self.cancelled, self.mishaps = {}, {}, [], []

    def end(self, status="COMPLETED", **fields):
        list(self.children.values())[-1].update(status=status, **fields)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        key = self.headers["Idempotency-Key"]
        order = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.refuses():
            child = dict.fromkeys(("result", "decision", "error"))
            child |= {"instanceId": str(uuid4()), "status": "PAUSED"}
            self.server.orders[key] = order
            self.reply(201, self.server.children.setdefault(key, child))

    def do_GET(self):
        if not self.refuses():
            self.reply(200, self.server.children[self.path.removeprefix("/api/v1/calls/")])

    def do_DELETE(self):
        if not self.refuses():
            self.server.cancelled.append(self.path.removeprefix("/api/v1/calls/"))
            self.reply(204, None)

    def refuses(self):
        mishap = self.server.mishaps.pop(0) if self.server.mishaps else ()
        if self.headers["Authorization"] != f"Bearer {self.server.token}":
            mishap = (401, "Unknown token.")
        self.is_lost = mishap is None
        if mishap:
            self.reply(mishap[0], {"detail": mishap[1]}, "application/problem+json")
        return bool(mishap)

    def reply(self, status, body, kind="application/json"):
        if not self.is_lost:
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode() if body else b"")

    def log_message(self, *arguments):
        pass


class Branch(Actor):
    """The calling company, as its admin."""

    def __init__(self, company):
        super().__init__(company.slug, "root")
        self.company = company

    def calling(self, *paths, **config):
        config = {"engine": "hq", "processDefId": "budget", "inputs": {"n": "n"}} | config
        definition = flow("start>call>end", *paths, call=activity("CALL_ACTIVITY", **config))
        return self.publish(definition).process_def_id

    def request(self, *paths, **config):
        process = self.calling(*paths, **config)
        return Actor(self.company.slug, "ann").start(process, {"n": 21}, business_key="PO-7").id

    def jobs(self):
        with tenant_scope(self.company.id):
            return list(Job.objects.filter(queue="remote"))

    def work(self, rounds=1):
        """Run each waiting job, as if its time had come."""
        for _ in range(rounds):
            with tenant_scope(self.company.id):
                Job.objects.filter(queue="remote").update(due_at=datetime.now(UTC))
            for job in self.jobs():
                run_job(JobId(job.instance_id, job.number))


@pytest.fixture
def hq(settings, acme):
    settings.OODER_ALLOW_HOSTS = ["127.0.0.1"]
    with HeadOffice() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with tenant_scope(acme.id):
            address = f"http://127.0.0.1:{server.server_port}"
            Connection.objects.create(name="hq", base_url=address, secret=Secret.of(server.token))
        yield server
        server.shutdown()


@pytest.fixture
def branch(acme, hq):
    return Branch(acme)
