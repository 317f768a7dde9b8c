import pytest
from django.test import Client

from bpm.definitions.publishing import publish
from bpm.tenants.scope import tenant_scope


class Rest:
    """A company's REST calls, each of which states the status that it expects."""

    def __init__(self, company):
        self.company, self.tokens = company, {}

    def call(self, username, method, path, status, body=None, **headers):
        if username not in self.tokens:
            self.tokens[username] = self.company.token(username)
        headers["Authorization"] = f"Bearer {self.tokens[username]}"
        address = path if path.startswith("http") else f"/api/v1{path}"
        send = getattr(Client(), method)
        answer = send(address, body, content_type="application/json", headers=headers)
        assert answer.status_code == status, answer.text
        return answer.json()

    def get(self, username, path, status=200, **headers):
        return self.call(username, "get", path, status, **headers)

    def post(self, username, path, body, status=200, **headers):
        return self.call(username, "post", path, status, body, **headers)

    def ids(self, username, path):
        return [row["id"] for row in self.get(username, path)["results"]]

    def publish(self, definition):
        with tenant_scope(self.company.id):
            return publish(self.company.caller("root"), definition).process_def_id

    def start(self, process, by="ann", key=None, **variables):
        body = {"processDefId": process, "variables": variables, "businessKey": key}
        return self.post(by, "/instances", body, 201)

    def send(self, username, task_id, status=200, **fields):
        body = {"operation": "SEND", **fields}
        return self.post(username, f"/tasks/{task_id}/operations", body, status)


@pytest.fixture
def rest(acme):
    return Rest(acme)


@pytest.fixture
def rival_rest(rival):
    return Rest(rival)
