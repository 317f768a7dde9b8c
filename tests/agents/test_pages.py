"""What people see of an agent's work."""

import re
from decimal import Decimal

from django.test import Client

from bpm.definitions import library
from bpm.knowledge import services
from tests.agents.skills import agent, alone
from tests.flows import approval, flow
from tests.scripted_model import Status, calls

PAGE = "<script>alert('salary 9000')</script>"


def browser(company, username):
    client = Client()
    client.force_login(company.account(username))
    return client


def page(case, username, path="/requests/{}"):
    response = browser(case.company, username).get(path.format(case.id))
    assert response.status_code == 200
    return response.text


def test_ann_follows_an_agent_from_its_search_to_its_checked_answer(run, model, acme, settings):
    settings.OODER_MODEL_PRICES = (Decimal(10), Decimal(10))
    base = services.create_base(acme.id, "policies")
    services.add_document(base, "Travel.md", b"# Hotels\nUp to 150.\n# Taxis\nOnly to hotels.")
    model.will(
        calls("search_policies", query="hotels"),
        calls("agent_pay", to="Inn", amount=150),
        {"risk": 9, "why": "A guess"},
        {"risk": 2, "why": "See Travel.md, Hotels"},
    )
    fields = {"risk": {"type": "integer", "title": "How risky"}, "why": {"type": "string"}}
    case = run(
        alone(
            llmMode="HARNESS",
            tools=[{"knowledge": "policies"}, "agent_pay"],
            outputSchema={"type": "object", "properties": fields},
            checks={"Stay under 6.": "output.result.risk < 6"},
        )
    )
    text = page(case, "ann")
    told = ["Knowledge search", "Agent pay", "R-1", "How risky", "round 1", "Stay under 6."]
    told += ["round 2", "Usable", "Sources cited", "400 tokens", "cost 0.004"]
    assert re.search(".*".join(told), text, re.DOTALL)
    cited = text.partition("Sources cited")[2]
    assert "Up to 150." in cited
    assert "Only to hotels." in text
    assert "Only to hotels." not in cited
    assert "400 tokens" in page(case, "root", "/admin/requests/{}/")


def test_what_an_agent_writes_is_text_and_is_kept_from_those_with_hidden_fields(run, model, acme):
    model.will(calls("createFile", name="notes/pay.html", content=PAGE), PAGE)
    ask = agent(inputs={"salary": "salary"}, tools=["files"])
    check = approval("bob", form={"hide": ["salary"]})
    case = run(flow("start>ask>check>end", ask=ask, check=check), salary=9000)

    text = page(case, "ann")
    assert "salary 9000" in text
    assert PAGE not in text
    link = re.search(r'href="([^"]*/agent-files/\d+)"', text)[1]
    file = browser(acme, "ann").get(link)
    assert file.getvalue().decode() == PAGE
    assert file["Content-Disposition"] == 'attachment; filename="pay.html"'
    assert file["Content-Type"] == "application/octet-stream"

    for path in ("/requests/{}", "/requests/{}/diagram"):
        text = page(case, "bob", path)
        assert "hidden from you" in text
        assert not re.search("salary|pay.html", text)
    assert [browser(acme, name).get(link).status_code for name in ("bob", "eve")] == [404, 404]


def test_the_work_on_a_lent_task_is_shown_to_its_lender_and_not_to_the_requester(run, model):
    draft = {"decision": "approve", "comment": "Looks cheap"}
    model.will(calls("createFile", name="doubts.md", content="Hm"), draft)
    check = approval("bob", operations=["DELEGATE_H2A"], agent={"tools": ["files"]})
    case = run(flow("start>check>end", check=check))
    case.operate("bob", "DELEGATE_H2A")
    assert "agent-files" in page(case, "bob")
    assert not re.search("doubts|agent-files|Looks cheap", page(case, "ann"))


def test_a_question_and_a_failure_say_where_the_agent_stands(run, model):
    model.will(calls("askHuman", question="Which inn?"), Status(401))
    case = run(alone(tools=["askHuman"]))
    assert re.search("Waiting.*Question for a person.*Which inn", page(case, "ann"), re.DOTALL)
    case.operate("ann", comment="The Swan")
    told = "Stopped.*answered. The Swan.*The model did not answer"
    assert re.search(told, page(case, "ann"), re.DOTALL)


def test_a_plan_a_wrong_tool_an_approval_and_a_route_each_get_a_card(run, model):
    model.will(
        calls("plan", steps=[{"goal": "Settle up", "tool": "agent_pay"}]),
        calls("steal"),
        calls("agent_pay", to="Inn", amount=5),
        calls("routeTo", activityId="end"),
        "Paid.",
    )
    tools = [{"skill": "agent_pay", "needsApproval": True}]
    ask = agent(llmMode="PROGRESSIVE", tools=tools, assignee={"users": ["bob"]})
    case = run(flow("start>ask>end", "ask>check>end", ask=ask, check=approval("bob")))
    case.operate("bob", decision="approve")
    told = "Settle up.*Steal.*Failed.*Agent pay.*R-1.*answered.*Choice of route.*Paid."
    assert re.search(told, page(case, "ann"), re.DOTALL)


def test_with_no_model_the_claim_says_how_to_set_one_up(run, acme, settings):
    settings.OODER_MODEL = ""
    services.create_base(acme.id, "policies")
    case = run(library.read("checked_expense"), purpose="Fair", amount=5, details="Bus")
    assert "No AI model is set up" in page(case, "root")
    assert "finding" not in case.seen().variables
