import json
from datetime import UTC, datetime

import time_machine

from bpm.definitions import exchange, library
from bpm.definitions.versions import latest
from bpm.knowledge import services as knowledge
from bpm.llm.models import ModelConnection
from bpm.runtime.jobs.running import run_due_jobs
from bpm.tenants.importing import PersonRow, import_people
from bpm.tenants.models import Membership
from bpm.tenants.scope import tenant_scope
from ooder.api import Actor
from scenegroups.studio import catalogue
from tests.flows import flow, human
from tests.scripted_model import Status, calls

FORM = {"type": "object", "required": ["cost"], "properties": {"cost": {"type": "number"}}}
DDL = "CREATE TABLE trip (id serial PRIMARY KEY, city varchar(40) NOT NULL, cost numeric(9, 2));"


def approval(name, **assignee):
    step = {"activityId": name, "activityType": "HUMAN", "humanMode": "APPROVAL"}
    return step | {"config": {"assignee": assignee}}


def trip(join="OR_JOIN", role="finance", **changes):
    """Finance approves a dear trip, the manager a cheap one. An AND_JOIN would wait for both."""
    return {
        "name": "Trip",
        "variables": FORM,
        "activities": [
            {"activityId": "start", "activityType": "START"},
            approval("boss", manager=1),
            approval("money", role=role),
            {"activityId": "end", "activityType": "END", "joinMode": join},
        ],
        "transitions": [
            {"sourceId": "start", "targetId": "money", "condition": "cost > 1000"},
            {"sourceId": "start", "targetId": "boss", "default": True},
            {"sourceId": "boss", "targetId": "end"},
            {"sourceId": "money", "targetId": "end"},
        ],
    } | changes


def without_form():
    return {key: value for key, value in trip().items() if key != "variables"}


def test_installing_again_changes_nothing_and_keeps_an_admins_own_version(studio):
    own = catalogue.read("rad-scene") | {"name": "Our forms"}
    Actor("acme", "root").publish(own)
    warnings = []
    assert catalogue.install(studio.company.id, warnings.append) == []
    assert warnings == ["rad-scene was kept as root published it."]
    directory = studio.company.caller("root").directory
    assert latest(directory, "rad-scene").graph.definition.name == "Our forms"


def test_a_first_draft_that_deadlocks_is_repaired(studio, model):
    model.will(trip("AND_JOIN"), trip())
    result = studio.run("bpm-scene", "Trips over 1000 go to finance")
    assert (result["draft"], result["faults"]) == ("trip", [])
    assert len(model.calls) == 2
    assert '"faults":["activity `end`' in model.heard()
    Actor("acme", "root").publish(studio.draft("trip"))
    [task] = Actor("acme", "ann").start("trip", {"cost": 5}).open_tasks
    assert Actor("acme", "bob").operate(task.id, "SEND", decision="approve").outcome == "approved"


def test_a_draft_that_stays_broken_is_shown_with_its_faults(studio, model):
    model.will(trip("AND_JOIN"))
    result = studio.run("bpm-scene", "Trips")
    assert len(model.calls) == 4
    assert result["reply"].startswith(
        f"It is not ready. These faults remain:\n{result['faults'][0]}"
    )
    assert studio.drafts() == ["trip"]


def test_a_missing_role_is_not_mended_by_choosing_other_approvers(studio, model):
    model.will(trip(role="travel"), trip())
    [fault] = studio.run("bpm-scene", "Trips")["faults"]
    assert "travel" in fault
    assert len(model.calls) == 1


def test_a_new_process_never_replaces_a_draft_whatever_the_model_calls_it(studio, model):
    studio.draw(trip(description="Mine"))
    model.will(trip(processDefId="trip"))
    assert studio.run("bpm-scene", "Trips", draft="trip")["draft"] == "trip-2"
    assert studio.draft("trip")["description"] == "Mine"


def test_only_an_admin_builds_even_through_a_process_that_an_admin_published(studio, model):
    result = studio.run("bpm-scene", "Trips", by="ann")
    assert result["faults"] == ["Only an admin can build or change things here. Ask one to do it."]
    own = catalogue.read("persistence-layer-subflow") | {"processDefId": "own"}
    own["activities"][1] |= {
        "skillId": "studio.save",
        "config": {"inputs": {"document": "document"}},
    }
    Actor("acme", "root").publish(own)
    assert studio.run("own", by="ann", document=trip())["faults"] == result["faults"]
    assert (studio.drafts(), model.calls) == ([], [])


def test_a_flow_goes_no_further_after_a_refusal(studio, model):
    refused = studio.run("viewfirst-build", "Trips", by="ann", document=trip())
    assert (refused["faults"][0][:13], model.calls) == ("Only an admin", [])
    assert studio.run("designerfirst-build", draft="gone")["faults"] == [
        "There is no process “gone”."
    ]


def test_another_model_takes_over(studio, model):
    with tenant_scope(studio.company.id):
        for name in ("usual", "fallback"):
            ModelConnection.objects.create(
                name=name, model=f"{name}-model", base_url=model.url, is_default=name == "usual"
            )
    model.will(Status(401), trip())
    assert studio.run("llm-fallback-subflow", "Trips")["document"] == trip()
    assert [call["model"] for call in model.calls] == ["usual-model", "fallback-model"]


def test_with_no_model_the_person_takes_over_or_stops(studio):
    studio.run("bpm-scene", "Trips")
    assert "No AI model is set up" in studio.shown
    assert "No AI model is set up" in studio.answer()["faults"][0]
    studio.run("bpm-scene", "Trips")
    written = studio.file("trip.json", json.dumps(trip()).encode())
    assert studio.answer(written=written)["draft"] == "trip"


def test_a_description_becomes_a_form(studio, model):
    model.will({"name": "Trip", "form": FORM})
    assert studio.run("component-generate-subflow", "A cost")["document"]["variables"] == FORM
    assert studio.run("rad-scene", "A cost")["faults"] == []
    assert (studio.draft("trip")["variables"], studio.steps("trip")) == (FORM, ["start", "end"])


def test_a_draft_is_refined_over_rounds_and_only_what_is_kept_is_saved(studio, model):
    model.will(trip(description="First"), trip(description="Second"))
    studio.run("deep-design-scene", "Describe it", draft=studio.draw(trip()))
    assert "First" in studio.shown
    assert "description" not in studio.draft("trip")
    studio.answer(keep=True, message="Again")
    assert "Second" in studio.shown
    assert studio.answer(keep=False)["reply"] == "The last change was dropped."
    assert (studio.drafts(), studio.draft("trip")["description"]) == (["trip"], "First")


def test_an_edit_made_meanwhile_is_not_overwritten(studio, model):
    model.will(trip(description="The model's"))
    studio.run("deep-design-scene", "Describe it", draft=studio.draw(trip()))
    studio.draw(trip(description="A colleague's"))
    assert "this is a copy" in studio.answer(keep=True)["reply"]
    assert studio.draft("trip")["description"] == "A colleague's"
    assert studio.draft("trip-2")["description"] == "The model's"


def test_a_stuck_request_is_explained_to_those_who_may_see_it(studio):
    Actor("acme", "root").publish(trip(processDefId="trip"))
    stuck = Actor("acme", "carol").start("trip", {"cost": 5})
    Actor("acme", "ann").start("trip", {"cost": 5000})
    assert "Nobody may do it" in studio.run("page-debug-scene", f"/requests/{stuck.id}")["reply"]
    assert "waits for Dan, Eve, Fay" in studio.run("page-debug-scene", "Why?", by="ann")["reply"]
    refused = studio.run("page-debug-scene", stuck.id, by="ann")
    assert refused["faults"] == ["There is no such request."]


def test_only_a_request_on_hold_is_said_to_need_resuming(studio):
    root = Actor("acme", "root")
    root.publish(trip(processDefId="trip"))
    Actor("acme", "ann").start("trip", {"cost": 5})
    assert "resumes" not in studio.run("page-debug-scene", "Why?", by="ann")["reply"]
    bob = Actor("acme", "bob")
    bob.operate(bob.tasks()[0].id, "PAUSE")
    assert "resumes" in studio.run("page-debug-scene", "Why?", by="ann")["reply"]


def test_anyone_can_ask_in_work_mode_why_their_request_is_stuck(studio):
    Actor("acme", "root").publish(trip(processDefId="trip"))
    stuck = Actor("acme", "ann").start("trip", {"cost": 5})
    studio.run("intent-dispatch", f"Why? /requests/{stuck.id}", by="ann", mode="work")
    assert "waits for Bob" in studio.seen.children[0].result["reply"]


def test_a_task_s_holder_cannot_borrow_the_rights_of_the_admin_who_asked(studio):
    lending = human("bob", operations=["DELEGATE_H2T"], skills=["studio.save"])
    root, bob = Actor("acme", "root"), Actor("acme", "bob")
    root.publish(flow("start>ask>end", ask=lending) | {"processDefId": "lending"})
    root.start("lending", {"document": trip()})
    bob.operate(bob.tasks()[0].id, "DELEGATE_H2T", skillId="studio.save")
    run_due_jobs()
    assert "It cannot be lent a task" in str(bob.tasks()[0].draft)
    assert studio.drafts() == []


def test_a_form_that_cannot_be_sent_is_explained_and_mended(studio, model):
    model.will(trip())
    studio.draw(trip(variables=FORM | {"required": ["cost", "city"]}))
    studio.run("page-debug-scene", "I cannot send it", draft="trip")
    assert "“city” is required, but is not on the form" in studio.answer(keep=True)["reply"]
    assert studio.draft("trip")["variables"] == FORM


def test_a_trial_finds_a_rule_that_reads_an_optional_field_with_no_model(studio):
    studio.draw(trip(variables=FORM | {"required": []}))
    [fault] = studio.run("quality-validation-subflow", draft="trip")["faults"]
    assert "cost > 1000" in fault


def test_a_trial_fills_in_a_field_that_may_be_null(studio):
    form = FORM | {"properties": {"cost": {"type": ["null", "number"]}}}
    result = studio.run("quality-validation-subflow", document=trip(variables=form))
    assert "start → boss → end" in result["reply"]


def test_a_table_becomes_an_application_with_no_model(studio):
    form = studio.run("persistence-layer-subflow", DDL)["document"]["variables"]
    assert (list(form["properties"]), form["required"]) == (["city", "cost"], ["city"])
    sheet = studio.file("trip.csv", b"City;Cost\nOslo;12,50\n")
    studio.run("intent-dispatch", "Build this", mode="build", file=sheet)
    [built] = studio.seen.children
    assert (built.process_def_id, built.result["faults"]) == ("dbfirst-build", [])
    assert studio.steps("trip") == ["start", "manager", "end"]
    assert studio.draft("trip")["variables"]["properties"]["cost"]["type"] == "number"


def test_a_form_gets_steps_and_stays_as_it_was(studio, model):
    model.will(without_form())
    studio.draw({"name": "Trip", "variables": FORM, "activities": [], "transitions": []})
    studio.run("viewfirst-build", "Dear trips go to finance", draft="trip")
    assert studio.answer(keep=True)["faults"] == []
    assert (studio.draft("trip")["variables"], studio.steps("trip")[2]) == (FORM, "money")


def test_a_drawn_process_gets_its_form(studio, model):
    model.will({"name": "Other", "form": FORM})
    studio.run("designerfirst-build", draft=studio.draw(without_form()))
    studio.answer(keep=False)
    assert "variables" not in studio.draft("trip")
    studio.run("designerfirst-build", draft="trip")
    studio.answer(keep=True)
    assert (studio.draft("trip")["variables"], studio.draft("trip")["name"]) == (FORM, "Trip")


def test_documents_become_a_knowledge_base(studio):
    studio.run("knowledge-init-scene", file=studio.file("Travel.md", b"Hotels cost up to 150."))
    result = studio.answer(knowledge="policies", files=[studio.file("Scan.pdf", b"damaged")])
    assert "“Scan.pdf” was not added" in result["faults"][0]
    [hit] = knowledge.search(knowledge.base_named(studio.company.id, "policies"), "hotel").hits
    assert hit.document == "Travel.md"


def test_an_opinion_cites_only_what_was_found_and_is_signed(studio, model):
    dan = PersonRow("dan", "dan", "dan@acme.example", "Dan", ("patent-reviewer",), "carol")
    import_people(studio.company.id, [dan])
    base = knowledge.create_base(studio.company.id, "patents")
    knowledge.add_document(base, "US1.txt", b"A kettle that whistles.")
    model.will(*({"opinion": "Not new.", "sources": [name]} for name in ("US9.txt", "US1.txt")))
    assert studio.run("patent-review-scene", "A whistling kettle", by="ann") is None
    [task] = Actor("acme", "dan").tasks()
    Actor("acme", "dan").operate(task.id, "SEND", decision="approve")
    assert studio.seen.result["reply"].endswith("signed this opinion.\nNot new.\nSources: US1.txt")


def test_an_open_point_is_asked(studio, model):
    model.will({"requirements": "Trips are approved.", "question": "By whom?"})
    studio.run("understand-subflow", "Trips")
    assert studio.shown == "By whom?"
    assert studio.answer(answer="Finance")["reply"] == "Trips are approved.\nBy whom?\nFinance"


def test_a_file_is_saved_as_it_is_or_with_roles_and_notices(studio):
    file = studio.file("trip.json", json.dumps(trip(role="travel")).encode())
    assert "travel" in studio.run("integrate-subflow", file=file)["faults"][0]
    assert studio.run("integrate-subflow", file=file)["draft"] == "trip"
    result = studio.run("business-integrate-subflow", file=file)
    assert "new roles, which nobody has yet: travel" in result["reply"]
    _, boss, _, end = studio.draft(result["draft"])["activities"]
    assert (boss["config"]["due"]["within"], end["config"]["copyTo"]) == (
        "P3D",
        {"requester": True},
    )
    assert "travel" in studio.company.caller("root").directory.roles


def stages(request):
    answers = {
        "describes work that people": calls("routeTo", activityId="process"),
        "List in plain sentences": {"requirements": "Trips are approved.", "question": "Limit?"},
        "Describe in plain words": "A cost, and two approvals.",
        "for this design": trip(),
        "which of these remarks hold": "Cheap trips skip finance.",
        "call for reminders": calls("routeTo", activityId="plain"),
    }
    said = str(request["messages"])
    return next((answer for cue, answer in answers.items() if cue in said), "None.")


def test_an_architect_checks_the_requirements_and_the_design(studio, model):
    model.will(stages)
    studio.run("architect-pipeline", "Trips")
    studio.answer(requirements="Finance approves over 1000.")
    assert "Finance approves over 1000." in model.heard()
    assert studio.seen.variables["plan"] == "A cost, and two approvals."
    result = studio.answer(keep=True)
    assert result["faults"] == []
    assert result["reply"].endswith("Cheap trips skip finance.")
    assert studio.steps(result["draft"]) == ["start", "boss", "money", "end"]


def test_a_business_user_confirms_once(studio, model):
    model.will(stages)
    studio.run("business-pipeline", "Trips")
    assert ("It passes validation" in studio.shown, studio.drafts()) == (True, [])
    assert studio.answer(keep=True)["faults"] == []
    assert "due" in studio.draft("trip")["activities"][1]["config"]


def test_a_pipeline_says_why_it_stopped(studio, model):
    model.will(calls("routeTo", activityId="other"))
    [fault] = studio.run("business-pipeline", "Nice weather")["faults"]
    assert "Describe who asks" in fault


def test_days_off_fill_in_the_leave_form_and_start_nothing(studio, model):
    leave = library.read("leave")
    exchange.create_missing_roles(studio.company.caller("root"), leave)
    Actor("acme", "root").publish(leave)
    with tenant_scope(studio.company.id):
        Membership.objects.filter(username="ann").update(time_zone="Asia/Shanghai")
    said = {"days": 3, "firstDay": "2031-01-06", "lastDay": "Wednesday", "approved": True}
    model.will(
        calls("plan", steps=[{"goal": "Read the form", "tool": "read_form"}]),
        calls("read_form", flow="leave"),
        {"flow": "bpm-scene"},
        {"flow": "leave", "variables": said},
    )
    with time_machine.travel(datetime(2031, 1, 3, 20, tzinfo=UTC)):
        result = studio.run("intent-dispatch", "Three days off from Monday", by="ann", mode="work")
    assert "Today is Saturday 2031-01-04" in model.heard()
    assert "Half days count as 0.5" in model.heard()
    kept = {"days": 3, "firstDay": "2031-01-06"}
    assert result["prefill"] == {"processDefId": "leave", "variables": kept}
    assert (studio.seen.children, Actor("acme", "bob").tasks()) == ([], [])


def test_a_wish_is_handed_over(studio, model):
    model.will({"flow": "bpm-scene"}, trip())
    studio.run("intent-dispatch", "A process for trips", mode="build")
    assert studio.seen.children[0].result["draft"] == "trip"
