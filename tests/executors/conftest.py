import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from bpm.executors.base import Attempt, executor_for, executor_named
from bpm.kernel.document import Activity
from bpm.kernel.values import dumps, loads
from bpm.runtime.jobs.running import run_due_jobs
from ooder.api import Actor
from tests.flows import flow


@pytest.fixture
def perform():
    """Prepare a task, store its request as a job would, and run it."""

    def perform(fields, variables):
        activity = Activity.model_validate({"activityId": "work", "activityType": "TASK", **fields})
        executor = executor_for(activity)
        request = loads(dumps(executor.prepare(activity, variables)))
        return executor_named(executor.name).run(request, Attempt(1, "one", "work", "key-1", 1))

    return perform


@pytest.fixture
def call(perform):
    def call(url, variables=None, **http):
        fields = {"taskMode": "SERVICE", "config": {"http": {"url": url, **http}}}
        return perform(fields, variables or {}).output

    return call


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
        with suppress(ConnectionError):
            self.server.answers.get(self.path, lambda handler: handler.reply())(self)

    def do_POST(self):
        self.do_GET()

    def reply(self, body=b"", status=200, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Service(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.seen = []
        self.answers = {}

    def answer(self, path, *reply, **options):
        self.answers[path] = lambda handler: handler.reply(*reply, **options)


@pytest.fixture
def supplier(settings):
    settings.OODER_ALLOW_HOSTS = ["127.0.0.1"]
    with Service() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run_process(acme):
    """Publish these steps as a chain, start it, do its jobs, and give the instance."""

    def run(steps, **variables):
        ids = [step["activityId"] for step in steps]
        by_id = dict(zip(ids, steps, strict=True))
        definition = flow(">".join(["start", *ids, "end"]), guard={"maxRetry": 0}, **by_id)
        Actor("acme", "root").publish(definition)
        started = Actor("acme", "ann").start(definition["processDefId"], variables)
        run_due_jobs()
        return Actor("acme", "root").instance(started.id)

    return run


@pytest.fixture
def examples():
    """The code blocks of one language on a page of the manual."""

    def examples(page, language):
        text = (Path(__file__).parents[2] / "docs" / page).read_text()
        blocks = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
        return yaml.safe_load("".join(blocks)) if language == "yaml" else blocks

    return examples
