import pytest
from django.test import Client

from ooder.api import Actor
from tests.flows import activity, approval, edge, flow


def client_of(company, username="ann"):
    return Client(headers={"Authorization": f"Bearer {company.token(username)}"})


def start(client, process, key="k-1", depth=1):
    body = {"processDefId": process, "depth": depth}
    return client.post("/api/v1/calls", body, "application/json", headers={"Idempotency-Key": key})


@pytest.fixture
def budget(acme):
    declined = edge("check", "end_no", trigger="reject")
    end_no = activity("END", outcome="declined")
    definition = flow("start>check>end", declined, check=approval("bob"), end_no=end_no)
    return Actor("acme", "root").publish(definition).process_def_id


def test_a_rejection_is_told_whatever_its_outcome_is_called(acme, budget):
    caller, bob = client_of(acme), Actor("acme", "bob")
    assert start(caller, budget).json() == start(caller, budget).json()
    [task] = bob.tasks()
    bob.operate(task.id, "SEND", decision="reject", comment="Too dear")
    call = caller.get("/api/v1/calls/k-1").json()
    assert (call["status"], call["decision"]) == ("COMPLETED", "reject")
    assert caller.delete("/api/v1/calls/k-1").status_code == 204


def test_a_cancellation_that_overtakes_its_start_stops_it(acme, budget):
    caller = client_of(acme)
    assert caller.delete("/api/v1/calls/k-1").status_code == 204
    assert start(caller, budget).status_code == 409
    assert not Actor("acme", "bob").tasks()


def test_only_who_started_a_call_reads_or_cancels_it(acme, rival, budget):
    caller = client_of(acme)
    start(caller, budget)
    for other in (client_of(acme, "root"), client_of(rival)):
        assert other.get("/api/v1/calls/k-1").status_code == 404
        other.delete("/api/v1/calls/k-1")
    assert Actor("acme", "bob").tasks()
    caller.delete("/api/v1/calls/k-1")
    assert caller.get("/api/v1/calls/k-1").json()["error"] == "The called process was cancelled."


@pytest.mark.parametrize("wrong", [{"key": ""}, {"key": "a/b"}, {"depth": 17}, {"depth": 0}])
def test_a_bad_key_or_depth_starts_nothing(acme, budget, wrong):
    assert start(client_of(acme), budget, **wrong).status_code == 422
    assert not Actor("acme", "bob").tasks()


def test_a_loop_between_servers_ends_at_the_depth_limit(acme, branch, hq):
    process = branch.calling(inputs={})
    start(client_of(acme), process, "k-15", depth=15)
    start(client_of(acme), process, "k-16", depth=16)
    branch.work()
    assert [order["depth"] for order in hq.orders.values()] == [16]
    assert [task.reason_code for task in branch.tasks()] == ["CHILD_FAILED"]
