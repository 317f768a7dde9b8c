from django.core.files.uploadedfile import SimpleUploadedFile

from bpm.definitions import availability, publishing
from bpm.definitions.models import Process
from bpm.runtime.models import Instance
from bpm.tenants.models import Role
from bpm.tenants.scope import tenant_scope
from humantasks.attachments.services import upload
from ooder.api import Actor
from scenegroups.chat.models import Conversation, Turn
from tests.chat.conftest import Chat
from tests.chat.samples import LEAVE, travel, unreachable
from tests.flows import activity, flow
from tests.scripted_model import calls

DAYS_OFF = "I need three days off from Monday"


def has_in_order(events, sequence):
    rest = iter(events)
    return all(name in rest for name in sequence.split())


def leave_requests(company):
    with tenant_scope(company.id):
        return list(Instance.objects.filter(process_def_id="leave"))


def dispatcher_gives(**result):
    """An admin's own intent-dispatch, which may say anything."""
    definition = flow("start>end", end=activity("END", outputs={name: name for name in result}))
    defaults = {name: {"default": value} for name, value in result.items()}
    variables = {"type": "object", "properties": defaults | {"message": {}, "mode": {}}}
    Actor("acme", "root").publish(
        definition | {"processDefId": "intent-dispatch", "variables": variables}
    )


def test_work_mode_fills_in_the_leave_form_and_ann_confirms_it(acme, studio, model, chat):
    plan = calls("plan", steps=[{"goal": "Read the form", "tool": "read_form"}])
    model.will(plan, calls("read_form", flow="leave"), {"flow": "leave", "variables": LEAVE})
    ann = chat("ann")
    ann.say(DAYS_OFF)

    _, shown = ann.form("offer")
    assert [shown[f"var-{n}"] for n in ("firstDay", "lastDay", "days")] == [
        *("2027-01-11", "2027-01-13", "3")
    ]
    assert leave_requests(acme) == []
    planning = "flow_start skill_match skill_orchestrate skill_execution_plan"
    assert has_in_order(ann.events, f"{planning} tool_call flow_step flow_artifact flow_complete")
    assert "You have made no requests" in ann.browser.get("/requests").text
    assert "intent-dispatch" not in ann.browser.get("/new").text

    chosen = {"var-kind": "Annual leave"}
    assert ann.send("offer", **chosen, **{"var-days": "0"}).status_code == 422
    sent = ann.send("offer", **chosen, **{"var-days": "2.5"})
    [request] = leave_requests(acme)
    assert sent.url == f"/requests/{request.pk}"
    assert (request.requester, request.variables) == ("ann", LEAVE | {"days": 2.5})
    assert sent.url in ann.page
    assert "Submit request" not in ann.page


def test_only_a_form_that_the_person_may_start_is_offered(acme, leave, chat):
    dispatcher_gives(prefill={"processDefId": "leave", "variables": LEAVE})
    ann = chat("ann")
    ann.say(DAYS_OFF)
    address, fields = ann.form("offer")
    with tenant_scope(acme.id):
        leave, roles = Process.objects.get(process_def_id="leave"), Role.objects.filter(name="hr")
        availability.set_starters(acme.caller("root"), leave, roles=roles)

    assert "That form is not open to you." in ann.page
    ann.browser.post(address, fields | {"var-kind": "Annual leave"})
    assert leave_requests(acme) == []


def test_what_a_flow_says_is_text_and_unfit_values_are_left_out(leave, chat):
    values = LEAVE | {"days": {"a": 1}, "cover": [[]], "note": "<img src=x>"}
    dispatcher_gives(
        reply="<script>1</script>", prefill={"processDefId": "leave", "variables": values}
    )
    ann = chat("ann")
    ann.say("<b>Days off</b>")

    assert "&lt;script&gt;1" in ann.page
    assert not any(markup in ann.page for markup in ("<script>1", "<img src=x", "<b>"))
    _, shown = ann.form("offer")
    assert shown["var-firstDay"] == "2027-01-11"
    assert "var-days" not in shown


def test_build_mode_follows_the_hand_over_to_a_draft(acme, studio, model, chat):
    model.will({"flow": "bpm-scene"}, travel())
    root = chat("root", "build")
    root.say("Travel requests, approved by the manager")

    sequence = (
        "flow_start flow_step flow_route switch_scene_flow flow_start flow_step flow_complete"
    )
    assert has_in_order(root.events, sequence), root.events
    assert root.answer.leading.process_def_id == "bpm-scene"
    with tenant_scope(acme.id):
        draft = Process.objects.get(name="Travel request")
        assert not draft.versions.exists()
    assert "Manager approval" in root.page
    assert f'/{draft.pk}/">' in root.page
    assert "What is wrong" not in root.page

    model.will({"flow": "bpm-scene"}, unreachable())
    root = chat("root", "build")
    root.say("Travel requests")
    assert "Draft with faults" in root.page
    assert "<li>Lost: " in root.page
    assert "faults remain" not in root.answer.reply


def test_design_mode_asks_in_place_and_shows_the_difference(acme, studio, model, chat):
    publishing.import_draft(acme.caller("root"), travel() | {"processDefId": "travel"})
    model.will(travel("finance"))
    root = chat("root", "design")
    root.say("Finance approves too", draft="travel")
    assert "Waiting for you" in root.page
    assert "Finance approval" in root.page.partition('class="proposed')[2].partition("</div>")[0]
    assert root.send("composer", message="And legal").status_code == 422

    assert root.send("turn", **{"var-keep": "on"}).url == root.url
    assert "<strong>Step “Finance approval”</strong>" in root.page
    assert "Waiting for you" not in root.page
    sequence = "flow_start flow_plan flow_step flow_artifact flow_complete"
    assert has_in_order(root.events, sequence), root.events

    model.will(travel())
    root.say("Leave finance out after all")
    assert root.answer.leading.variables["draft"] == "travel"
    root.browser.post(f"{root.url}/stop")
    assert "Cancelled" in root.page
    assert "Finance approval" in root.page


def test_a_conversation_is_its_owners_alone(rival, chat):
    dispatcher_gives(reply="Noted")
    ann = chat("ann")
    ann.say("A private matter")

    assert "A private matter" in chat("ann").page
    for other in (chat("bob"), chat("root"), Chat(rival, "ann", "work")):
        assert "A private matter" not in other.page
        assert other.browser.get(ann.url).status_code == 404
        assert other.browser.post(f"{ann.url}/stop").status_code == 404
    for mode in ("build", "design", "other"):
        assert ann.browser.post(f"/chat?mode={mode}", {"message": "Hi"}).status_code == 404


def test_a_message_sent_twice_is_one_turn(acme, chat):
    dispatcher_gives(reply="Noted")
    ann = chat("ann")
    address, fields = ann.form("composer")
    first, second = (ann.browser.post(address, fields | {"message": "Hi"}) for _ in range(2))

    assert first.url == second.url
    with tenant_scope(acme.id):
        assert (Conversation.objects.count(), Turn.objects.count()) == (1, 1)


def test_only_ones_own_file_can_be_sent(acme, chat):
    def table(owner):
        file = SimpleUploadedFile("visitors.csv", b"name,floor\nKim,3\n")
        return str(upload(acme.caller(owner), file).pk)

    dispatcher_gives(reply="Noted")
    root = chat("root", "build")
    refused = root.send("composer", message="From this table", file=table("bob"))
    assert "not a file that you uploaded" in refused.text
    root.say("From this table", file=(own := table("root")))
    assert "visitors.csv" in root.page
    assert root.answer.leading.variables["file"] == own


def test_the_page_says_that_the_studio_is_not_installed(chat):
    assert "ooder studio install acme" in chat("root").page
    assert "Ask an admin to install it." in chat("ann").page
    assert "composer" not in chat("ann").page


def test_the_page_says_that_no_model_is_set_up(chat, settings):
    dispatcher_gives(reply="Noted")
    settings.OODER_MODEL = ""
    assert "Model connections" in chat("root", "build").page
    assert "Choose a form yourself" in chat("ann").page
