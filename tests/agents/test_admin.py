"""Agents in trials, moves and the console, and deleting what they rely on."""

import pytest
from django.urls import reverse

from bpm.executors.models import Connection
from bpm.kernel.graph import Graph
from bpm.kernel.validation import validate
from bpm.knowledge.models import KnowledgeBase
from bpm.llm.models import ModelConnection
from bpm.tenants.scope import tenant_scope
from humantasks.trying.replay import replay
from ooder.api import Actor
from tests.agents.skills import agent, alone, paid
from tests.flows import activity, approval, flow, human
from tests.scripted_model import Status, calls

GUARDED = [{"skill": "agent_pay", "needsApproval": True}]
ID = {"processDefId": "claims"}
PAY = calls("agent_pay", to="Zed", amount=5)


def triage(lawyer="carol", first=None, **fields):
    steps = {"ask": agent(**fields), "sales": human("bob"), "law": human(lawyer)}
    return flow("start>get>ask>sales>end", "ask>law>end", get=first or activity("TASK"), **steps)


@pytest.mark.parametrize("first", [None, agent(outputs={"topic": "output.result"})])
def test_a_trial_asks_which_way_the_agent_chooses(acme, model, first):
    definition, root = triage(first=first, prompt="Who handles {{ topic }}?"), Actor("acme", "root")
    [stop] = root.simulate(definition, "ann", {"topic": "tea"}).stops
    assert (stop.problem, [way.target.id for way in stop.ways]) == ("", ["sales", "law"])
    route = root.simulate(definition, "ann", {"topic": "tea"}, {"ask": {"route": "law"}})
    assert [step.node.id for step in route.steps] == ["start", "get", "ask", "law", "end"]
    assert not model.calls


def test_a_replay_follows_the_agents_recorded_choice(run, model, acme):
    model.will(calls("routeTo", activityId="law"))
    caller = run(triage() | ID).seen().caller
    with tenant_scope(acme.id):
        [difference] = replay(caller, Graph(validate(triage("dan") | ID))).differences
    assert difference.after.steps[-2].assignees == ["dan"]
    assert len(model.calls) == 1


def test_a_waiting_agent_moves_only_to_a_version_that_leaves_it_as_it_is(run, model):
    model.will(PAY, "Paid")
    ask, root = agent(tools=GUARDED, assignee={"users": ["bob"]}), Actor("acme", "root")
    case = run(flow("start>ask>end", ask=ask) | ID)
    other = [{"skill": "agent_read", "name": "agent_pay", "needsApproval": True}]
    root.publish(alone(tools=other, assignee={"users": ["bob"]}) | ID)
    root.publish(flow("start>ask>boss>end", ask=ask, boss=approval("dan")) | ID)
    assert "An agent is at work" in root.migrate("claims", 2).refused[case.id]
    assert root.migrate("claims", 3).migrated == [case.id]
    case.operate("bob", decision="approve")
    assert (paid, case.seen().open_tasks[0].activity_id) == ([("Zed", 5)], "boss")


def test_a_stopped_agent_may_become_a_persons_step(run, model):
    model.will(PAY)
    case, root = run(alone(tools=GUARDED, assignee={"users": ["ann"]}) | ID), Actor("acme", "root")
    root.publish(flow("start>ask>end", ask=human("bob")) | ID)
    assert root.migrate("claims", 2).migrated == [case.id]
    case.operate("root", "INTERVENE_EXCEPTION")
    assert case.seen("bob").open_tasks[0].question is None
    case.operate("bob")
    assert (case.seen().status, paid) == ("COMPLETED", [])


def test_the_console_says_why_an_agent_stopped(run, model, acme, client, settings):
    model.will(PAY, Status(401))
    refused = run(alone(tools=["agent_pay"]))
    settings.OODER_MODEL = ""
    run(alone())
    client.force_login(acme.account("root"))
    incidents = client.get(reverse("admin:incidents")).text
    assert "refused the key" in incidents
    assert "No AI model is set up" in incidents
    assert client.get(reverse("admin:request", args=[refused.id])).status_code == 200
    assert (
        "refused the key" in client.get(reverse("admin:request", args=[refused.id, "events"])).text
    )


@pytest.mark.parametrize(
    ("kind", "step"),
    [
        (KnowledgeBase, agent(tools=[{"knowledge": "used"}])),
        (Connection, agent(tools=[{"connection": "used"}])),
        (Connection, activity("SERVICE", http={"connection": "used", "url": "/orders"})),
        (ModelConnection, agent(model="used")),
        (ModelConnection, human("bob", operations=["DELEGATE_H2A"], agent={"modelId": "used"})),
    ],
)
def test_deleting_what_a_process_uses_comes_with_a_warning(acme, client, kind, step):
    address = {} if kind is KnowledgeBase else {"base_url": "https://erp.example"}
    with tenant_scope(acme.id):
        used, idle = (kind.objects.create(name=name, **address) for name in ("used", "idle"))
    Actor("acme", "root").publish(flow("start>ask>end", ask=step) | {"name": "Claims"})
    client.force_login(acme.account("root"))
    page, warning = f"admin:{kind._meta.app_label}_{kind._meta.model_name}", "processes: Claims"
    assert warning in client.get(reverse(f"{page}_delete", args=[used.pk])).text
    assert warning not in client.get(reverse(f"{page}_delete", args=[idle.pk])).text
    batch = {"action": "delete_selected", "_selected_action": [used.pk, idle.pk]}
    assert warning in client.post(reverse(f"{page}_changelist"), batch).text
    done = client.post(reverse(f"{page}_changelist"), batch | {"post": "yes"}, follow=True)
    assert warning not in done.text
