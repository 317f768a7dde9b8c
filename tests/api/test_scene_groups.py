"""A scene group is a closed unit: the injection goes in, and a SceneGroupOutput comes out."""

import pytest

from bpm.runtime import journal
from bpm.tenants.scope import tenant_scope
from tests.flows import activity, approval, assign, back, edge, flow, gateway, graph, human

pytestmark = pytest.mark.django_db(transaction=True)


def end(**config):
    return activity("END", **config)


def group(rest, inner, policy=None, key="quote", status=201, **more):
    document = {"sceneGroupId": key, "humanPolicy": policy, **inner, **more}
    return rest.post("root", "/scene-groups", document, status)


def scene(key="quote", **config):
    config = {"sceneGroupContextInjection": {"x": "n"}, **config}
    return activity("TASK", taskMode="SCENE_GROUP", **config) | {"sceneGroupId": key}


def enter(rest, *paths, **activities):
    steps = {"scene": scene(outputs={"got": "output"}), **activities}
    return rest.start(rest.publish(flow(*paths or ["start>scene>end"], **steps)), n=1)


def seen(rest, instance, by="root"):
    return rest.get(by, f"/instances/{instance['id']}")


def task_of(rest, username):
    [task] = rest.get(username, "/tasks")["results"]
    return task


def events(rest, instance, name):
    with tenant_scope(rest.company.id):
        return [e.data for e in journal.events_after(instance["id"], 0, 999) if e.name == name]


def snapshots(rest, run):
    rows = rest.get("root", f"/scene-runs/{run['id']}/snapshots")["results"]
    return {row["activityId"]: row["snapshot"] for row in rows}


def restart(rest, run, step, status=200):
    body = {"snapshot": snapshots(rest, run)[step]}
    answer = rest.post("root", f"/scene-runs/{run['id']}/restart", body, status)
    return {"id": answer.get("runId")}


def test_only_the_output_comes_back(rest):
    done = end(
        outputs={"price": "cost * 2"},
        taskSummary="Priced at {{ cost * 2 }}",
        artifacts="['offer.pdf']",
        phaseDeliverables={"cost": "cost"},
    )
    group(rest, graph("start>work>ask>end", work=assign(cost="x + 1"), ask=human("bob"), end=done))
    parent = enter(rest)
    got = parent["variables"].pop("got")
    assert (parent["status"], parent["variables"]) == ("COMPLETED", {"n": 1, "price": 4})
    log = got.pop("auditLog")
    assert got == {
        "taskStatus": "completed",
        "taskSummary": "Priced at 4",
        "contextUpdates": {"price": 4},
        "artifacts": ["offer.pdf"],
        "phaseDeliverables": {"cost": 2},
    }
    assert [entry["activityId"] for entry in log] == ["start", "work", "ask", "end"]
    assert log[2]["handledBy"] == "CRITICAL_PAUSE"
    visits = rest.get("ann", f"/instances/{parent['id']}/activities")["results"]
    assert [visit["activityId"] for visit in visits] == ["start", "scene", "end"]


@pytest.mark.django_db
def test_a_group_is_no_process(rest):
    group(rest, graph("start>end"))
    assert rest.get("root", "/definitions")["results"] == []
    assert [g["sceneGroupId"] for g in rest.get("root", "/scene-groups")["results"]] == ["quote"]
    rest.post("root", "/instances", {"processDefId": "quote"}, 404)
    rest.post("root", "/definitions", {"processDefId": "quote", **graph("start>end")}, 422)
    for kind in ("CALL_ACTIVITY", "SUBPROCESS"):
        calling = flow("start>call>end", call=activity(kind, processDefId="quote"))
        rest.post("root", "/definitions", calling, 422)
    rest.post("ann", "/scene-groups", {"sceneGroupId": "mine", **graph("start>end")}, 403)


def test_a_process_keeps_the_version_that_its_lane_was_published_with(rest):
    group(rest, graph("start>end", end=end(outputs={"edition": "1"})))
    step = activity("TASK", taskMode="SCENE_GROUP") | {"swimLaneId": "sales"}
    lanes = {"swimLanes": [{"swimLaneId": "sales", "sceneGroupId": "quote"}]}
    process = flow("start>scene>end", scene=step) | lanes
    key = rest.publish(process)
    group(rest, graph("start>end", end=end(outputs={"edition": "2"})))
    assert rest.start(key)["variables"] == {"edition": 1}
    assert rest.start(rest.publish(process))["variables"] == {"edition": 2}


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("inner", "policy", "fault"),
    [
        (graph("start>a>end", a=approval("bob")), "AUTO_HANDLE", "nothing approves"),
        (graph("start>a>end", a=approval("bob")), "SCENE_DRIVE", "nothing approves"),
        (graph("start>a>end", a=human("bob", critical=True)), "AUTO_HANDLE", "never waits"),
        (graph("start>a>end", a=scene("qoute")), None, "no scene group"),
        (graph("start>a>end", a=scene(None)), None, "Name a scene group"),
        (graph("start>a>end", a=scene("quote")), None, "would contain itself"),
        (graph("start>end", start=activity("START", eventName="go")), None, "Only a process"),
    ],
)
def test_publishing_refuses(rest, inner, policy, fault):
    group(rest, graph("start>end"))
    assert fault in str(group(rest, inner, policy, status=422)["errors"])


@pytest.mark.django_db
def test_an_approval_cannot_be_included_where_nobody_would_be_asked(rest):
    signing = activity(
        "SUBPROCESS", processDefId=rest.publish(flow("start>a>end", a=approval("bob")))
    )
    refusal = group(rest, graph("start>sub>end", sub=signing), "AUTO_HANDLE", status=422)
    assert "nothing approves" in str(refusal["errors"])


def test_a_guard_inside_fails_the_group_and_asks_the_parents_admin(rest):
    group(rest, graph("start>work>end", work=assign(y="n"), end=end(outputs={"y": "y"})))
    parent = enter(rest)
    task = task_of(rest, "root")
    assert (task["instanceId"], task["reasonCode"]) == (parent["id"], "CHILD_FAILED")
    assert "SEND" in task["availableOperations"]
    assert parent["variables"] == {"n": 1}


def test_a_partial_group_takes_the_error_route_and_merges_nothing(rest):
    early = end(outputs={"half": "x"})
    group(rest, graph("start>end_early", "start>a>work>end", work=assign(y="no"), end_early=early))
    note = assign(how="steps.scene.taskStatus", had="steps.scene.contextUpdates")
    on_error = edge("scene", "note", trigger="error")
    parent = enter(rest, "start>scene>end", on_error, "note>end", note=note)
    assert parent["variables"] == {"n": 1, "how": "partial", "had": {"half": 1}}


def test_an_approval_pauses_the_group_and_its_rejection_is_the_parents(rest):
    group(rest, graph("start>sign>end", sign=approval("bob")))
    parent = enter(rest)
    task = task_of(rest, "bob")
    assert (parent["status"], parent["tasks"]) == ("PAUSED", [])
    [progress] = events(rest, parent, "scene_progress")
    assert (progress["current"], progress["runId"]) == (["sign"], task["instanceId"])
    rest.send("bob", task["id"], decision="reject")
    assert seen(rest, parent)["outcome"] == "rejected"


def test_nobody_goes_on_past_the_approval_of_a_failed_group(rest):
    group(rest, graph("start>work>sign>end", work=assign(y="no"), sign=approval("bob")))
    enter(rest)
    group(rest, graph("start>end"))
    rest.send("root", task_of(rest, "root")["id"], 403)


def test_cancelling_the_parent_cancels_the_group(rest):
    group(rest, graph("start>ask>end", ask=human("bob", critical=True)))
    parent = enter(rest)
    cancel = {"operation": "TERMINATE", "comment": "Not needed"}
    rest.post("ann", f"/instances/{parent['id']}/operations", cancel)
    assert seen(rest, parent["children"][0])["status"] == "CANCELLED"
    assert rest.ids("bob", "/tasks") == []


@pytest.mark.parametrize(("answer", "colour"), [({"colour": "red"}, "red"), (None, "grey")])
def test_an_offered_task_blocks_nothing_and_its_answer_reaches_later_steps(rest, answer, colour):
    inner = graph(
        "start>ask>wait",
        edge("wait", "end", trigger="event"),
        ask=human("bob", form={"edit": ["colour"]}, operations=["RETURN"]),
        wait=activity("AGENT_EVENT", eventName="printed", correlationKey="'job'"),
        end=end(outputs={"colour": "colour"}),
    )
    fields = {"type": "object", "properties": {"colour": {"type": "string", "default": "grey"}}}
    group(rest, inner, "SCENE_DRIVE", variables=fields)
    parent = enter(rest)
    task = task_of(rest, "bob")
    assert "RETURN" not in task["availableOperations"]
    if answer:
        rest.send("bob", task["id"], variables=answer)
    rest.post("root", "/events", {"name": "printed", "correlationKey": "job"}, 202)
    variables = seen(rest, parent)["variables"]
    assert variables["colour"] == colour
    said = [entry["by"] for entry in variables["got"]["auditLog"] if "by" in entry]
    assert said == ([["bob"]] if answer else [])
    assert rest.ids("bob", "/tasks") == []


def test_a_later_round_gets_the_last_deliverables(rest):
    drafts = "[round] if round == 1 else phaseDeliverables.drafts + [round]"
    done = end(outputs={"drafts": "drafts"}, phaseDeliverables={"drafts": "drafts"})
    group(rest, graph("start>a>end", a=assign(drafts=drafts), end=done), roundType="multi")
    again = back("enough", "scene", "len(drafts) < 3")
    out = edge("enough", "end", default=True)
    parent = enter(rest, "start>scene>enough", again, out, enough=gateway(splitMode="XOR_SPLIT"))
    assert parent["variables"]["drafts"] == [1, 2, 3]


def test_what_a_person_changes_in_a_group_lapses_the_parents_approval(rest):
    ask = human("carol", critical=True, form={"edit": ["x"]})
    group(rest, graph("start>ask>end", ask=ask, end=end(outputs={"n": "x"})))
    parent = enter(rest, "start>sign>scene>end", sign=approval("bob"))
    rest.send("bob", task_of(rest, "bob")["id"], decision="approve")
    rest.send("carol", task_of(rest, "carol")["id"], variables={"x": 900})
    assert task_of(rest, "bob")["instanceId"] == parent["id"]


def test_a_hidden_variable_stays_hidden_across_the_group(rest):
    ask = human("ann", critical=True, form={"hide": ["x"]})
    done = end(outputs={"copy": "x"}, taskSummary="It is {{ x }}")
    group(rest, graph("start>ask>end", ask=ask, end=done))
    parent = enter(rest)
    rest.send("ann", task_of(rest, "ann")["id"])
    assert seen(rest, parent, "ann")["variables"] == {"n": 1}


def test_a_running_group_restarts_from_a_snapshot(rest, rival):
    first = human("bob", critical=True, form={"edit": ["x"]})
    group(rest, graph("start>first>second>end", first=first, second=human("carol", critical=True)))
    [run] = enter(rest)["children"]
    rest.send("bob", task_of(rest, "bob")["id"], variables={"x": 7})
    rest.get("ann", f"/scene-runs/{run['id']}/snapshots", 403)
    type(rest)(rival).get("root", f"/scene-runs/{run['id']}/snapshots", 404)
    assert restart(rest, run, "first")["id"] == run["id"]
    assert seen(rest, run)["variables"] == {"x": 1}
    assert (rest.ids("carol", "/tasks"), task_of(rest, "bob")["activityId"]) == ([], "first")


def test_a_failed_group_goes_on_from_a_snapshot_and_keeps_earlier_work(rest):
    inner = graph(
        "start>sign>fork>count>share>join>end",
        "fork>check>join",
        sign=approval("bob"),
        fork=gateway(splitMode="AND_SPLIT"),
        count=human("carol", critical=True, form={"edit": ["heads"]}),
        share=assign(each="10 / heads"),
        check=human("bob", critical=True),
        join=gateway(joinMode="AND_JOIN"),
        end=end(outputs={"each": "each"}),
    )
    group(rest, inner)
    parent = enter(rest)
    [failed] = parent["children"]
    rest.send("bob", task_of(rest, "bob")["id"], decision="approve")
    rest.send("carol", task_of(rest, "carol")["id"], variables={"heads": 0})
    going = restart(rest, failed, "count")
    assert seen(rest, going)["variables"] == {"x": 1}
    restart(rest, failed, "count", 409)
    rest.send("carol", task_of(rest, "carol")["id"], variables={"heads": 5})
    assert task_of(rest, "bob")["activityId"] == "check"
    rest.send("bob", task_of(rest, "bob")["id"])
    ended = seen(rest, parent)
    assert (ended["outcome"], ended["variables"]["each"]) == ("approved", 2)


def test_a_snapshot_of_other_data_is_refused(rest):
    group(rest, graph("start>work>end", work=assign(y="no")))
    parent = enter(rest)
    again = {"operation": "INTERVENE_EXCEPTION", "variables": {"n": 2}}
    rest.post("root", f"/tasks/{task_of(rest, 'root')['id']}/operations", again)
    old, new = seen(rest, parent)["children"]
    restart(rest, old, "work", 409)
    restart(rest, new, "work")


@pytest.mark.django_db
def test_a_simulation_stops_only_where_the_groups_result_matters(rest):
    group(rest, graph("start>end", end=end(outputs={"n": "x * 100"})))
    process = flow("start>scene>sign>end", scene=scene(), sign=approval("bob"))
    body = {"definition": process, "requester": "ann", "variables": {"n": 1}}
    path = rest.post("root", "/simulations", body)["path"]
    assert "sign" in [step["activityId"] for step in path]
    process["transitions"][1]["condition"] = "n < 50"
    path = rest.post("root", "/simulations", body)["path"]
    assert "sign" not in [step["activityId"] for step in path]
