import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from bpm.definitions.models import Process
from bpm.definitions.publishing import import_draft
from bpm.skills import skill as register
from bpm.tenants.scope import tenant_scope
from ooder.api import Forbidden, Invalid
from tests.flows import (
    activity,
    approval,
    assign,
    back,
    edge,
    flow,
    graph,
    human,
    service,
    skill,
    timer,
)
from tests.pages.conftest import SCHEMA

ERP = "https://erp.example/orders"
CALLS = []


@register("tried_discount", inline=True)
def discount():
    CALLS.append(1)
    return {"amount": 1}


def threshold(first, condition="amount > 1000", **more):
    return flow(
        "start>first>boss",
        edge("boss", "cfo", condition),
        edge("boss", "end", default=True),
        "cfo>end",
        first=first,
        **{"boss": approval(assignee={"manager": 1}), "cfo": approval("carol")} | more,
    )


def tried(office, definition, results=None, **values):
    route = office.actor("root").simulate(definition, "ann", values, results)
    people = [
        f"{step.node.id}:{','.join(step.assignees)}" for step in route.steps if step.assignees
    ]
    return people, [(stop.node.id, *stop.needs) for stop in route.stops]


def page(office, name):
    with tenant_scope(office.company.id):
        return reverse(f"admin:{name}", args=[Process.objects.get().pk])


@pytest.mark.parametrize(
    "first",
    [
        service(ERP, outputs={"order": "output.body.id"}),
        service(ERP, outputs={"order": "output.body"}, forEach={"items": "[1, 2]"}),
        activity("TASK", taskMode="SCRIPT", language="python", source="tax = amount / 5"),
        activity("TASK", taskMode="SCRIPT", assign={"tax": "amount / 5"}),
        timer("P3D"),
    ],
)
def test_a_result_that_the_route_does_not_need_is_not_asked_for(office, first):
    definition = threshold(first)
    if first["activityType"] == "AGENT_EVENT":
        definition["transitions"][1]["trigger"] = "event"
    with CaptureQueriesContext(connection) as queries:
        assert tried(office, definition, amount=5000) == (["boss:bob", "cfo:carol"], [])
    assert all(query["sql"].startswith("SELECT") for query in queries)


def test_a_skill_is_not_called_and_may_have_changed_the_amount(office):
    definition = threshold(skill("tried_discount"))
    assert tried(office, definition, amount=5000) == (["boss:bob"], [("boss", ("first", "amount"))])
    cheaper = {"first": {"variables": {"amount": 9}}}
    assert tried(office, definition, cheaper, amount=5000) == (["boss:bob"], [])
    assert CALLS == []


@pytest.mark.parametrize(
    ("condition", "need"),
    [("risk != null", ("first", "risk")), ("steps.first != null", ("first", ""))],
)
def test_an_unknown_result_is_never_taken_for_an_empty_one(office, condition, need):
    definition = threshold(service(ERP, outputs={"risk": "output"}), condition)
    assert tried(office, definition, risk=None) == (["boss:bob"], [("boss", need)])
    for results in ({"first": {"output": {"status": 200}}}, {"boss": {"route": "cfo"}}):
        assert tried(office, definition, results) == (["boss:bob", "cfo:carol"], [])


def test_what_is_calculated_from_an_unknown_names_its_source(office):
    definition = flow(
        "start>erp>sum",
        edge("sum", "cfo", "gross > 100"),
        edge("sum", "end", default=True),
        "cfo>end",
        erp=service(ERP, outputs={"net": "output.body.net"}),
        sum=assign(gross="net * 2"),
        cfo=approval("carol"),
    )
    assert tried(office, definition) == ([], [("sum", ("erp", "net"))])
    assert tried(office, definition, {"erp": {"variables": {"net": 51}}}) == (["cfo:carol"], [])


def test_a_choice_and_a_field_that_a_person_fills_in_are_asked_for(office):
    choice = flow("start>pick>a>end", "pick>b>end", pick=human("bob"), b=human("dan"))
    assert tried(office, choice) == (["pick:bob"], [("pick", ("pick", ""))])
    assert tried(office, choice, {"pick": {"route": "b"}}) == (["pick:bob", "b:dan"], [])
    rated = threshold(human("dan", form={"edit": ["risk"]}), "risk > 1")
    assert tried(office, rated)[1] == [("boss", ("first", "risk"))]


def test_calls_messages_and_subprocesses_pass_their_unknowns_on(office):
    office.actor("root").publish(flow("start>end") | {"processDefId": "vet"})
    call = activity("CALL_ACTIVITY", processDefId="vet", outputs={"risk": "output.risk"})
    inner = graph(
        "in>erp>out",
        erp=service(ERP, outputs={"score": "output.body"}),
        out=activity("END", outputs={"score": "score"}),
        **{"in": activity("START")},
    )
    inside = activity("SUBPROCESS", outputs={"risk": "output.score"}, **inner)
    wait = activity("AGENT_EVENT", eventName="rated", outputs={"risk": "output.risk"})
    for first, source, name in [
        (call, "first", "risk"),
        (inside, "erp", "score"),
        (wait, "first", "risk"),
    ]:
        definition = threshold(first, "risk > 1")
        definition["transitions"][1]["trigger"] = "event" if first is wait else "done"
        assert tried(office, definition) == (["boss:bob"], [("boss", (source, name))])
        supplied = {source: {"variables": {name: 2}}}
        assert tried(office, definition, supplied) == (["boss:bob", "cfo:carol"], [])
    refused = {"first": {"decision": "reject"}}
    assert office.actor("root").simulate(threshold(call), "ann", {}, refused).outcome == "rejected"


def test_the_total_of_an_unknown_table_is_not_taken_for_zero(office):
    rows = {"type": "array", "items": {"type": "object", "properties": {"net": {"type": "number"}}}}
    fields = {"rows": rows, "amount": {"type": "number", "x-sum": "rows.net"}}
    definition = threshold(skill("tried_discount"))
    definition["variables"] = {"type": "object", "properties": fields}
    stops = tried(office, definition, rows=[{"net": 5000}])[1]
    assert stops == [("boss", ("first", "amount"))]


def test_a_real_stop_and_an_endless_loop_are_reported(office):
    simulate = office.actor("root").simulate
    nobody = simulate(flow("start>own>end", own=approval("ann")), "ann")
    assert "nobody who may do" in nobody.stops[0].problem
    paths = "start>a>b", back("b", "a", "true"), edge("b", "end", default=True)
    assert "which is the limit" in simulate(flow(*paths, a=human("bob")), "ann").stops[0].problem
    many = flow("start>a>end", a=human("bob", forEach={"items": "rows", "parallel": True}))
    assert "2,000 steps" in simulate(many, "ann", {"rows": [0] * 2500}).stops[0].problem


def test_bad_input_is_refused(office):
    definition = threshold(service(ERP))
    with pytest.raises(Forbidden):
        office.actor("ann").simulate(definition, "ann")
    with pytest.raises(Invalid, match="not an active member"):
        office.actor("root").simulate(definition, "zed")
    for results in ({"nope": {}}, {"first": 3}, {"boss": {"route": "start"}}):
        with pytest.raises(Invalid, match="results"):
            tried(office, definition, results)


def test_the_page_asks_for_what_the_route_depends_on(office, rival, client):
    definition = threshold(skill("tried_discount")) | {"variables": SCHEMA}
    import_draft(office.company.caller("root"), definition)
    url, root = page(office, "try-process"), office.browser("root")
    typed = {"requester": "ann", "var-item": "Desk", "var-amount": "5000"}
    assert "Amount after “First”" in root.post(url, typed).text
    answered = root.post(url, typed | {"result1-amount": "2000"}).text
    assert "<strong>Cfo</strong> <span>Carol</span>" in answered
    assert "It ends as: Approved" in answered
    assert office.browser("ann").get(url, follow=True).status_code == 403
    client.force_login(rival.account("root"))
    assert client.get(url).status_code == 404


def test_replay_lists_only_the_requests_that_would_go_differently(office):
    def version(limit):
        details = {"processDefId": "buy", "title": "{{ item }}", "variables": SCHEMA}
        return threshold(human("dan", form={"edit": ["amount"]}), f"amount > {limit}") | details

    office.actor("root").publish(version(1000))
    for item, amount, decision in [
        ("Pen", 5, "approve"),
        ("Chair", 700, "approve"),
        ("Sofa", 700, "reject"),
    ]:
        request = office.actor("ann").start("buy", {"item": item, "amount": 1})
        task = request.open_tasks[0].id
        request = office.actor("dan").operate(task, "SEND", variables={"amount": amount})
        office.actor("bob").operate(request.open_tasks[0].id, "SEND", decision=decision)
    url = page(office, "try-process") + "?replay"
    assert "0 of the latest 3 requests" in office.read("root", url)
    import_draft(office.company.caller("root"), version(500))
    shown = office.read("root", url)
    assert "1 of the latest 3 requests" in shown
    assert "Chair" in shown
    assert shown.count("<strong>Cfo</strong>") == 1
