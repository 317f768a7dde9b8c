import re
from copy import deepcopy

import pytest

from bpm.definitions import library
from bpm.definitions.comparing.changes import changes
from bpm.definitions.comparing.picture import picture


@pytest.fixture
def said(root):
    def compare(before, after):
        found = changes(before, after, root.directory)
        return {f"{change.verb}: {change.subject}": change.details for change in found}

    return compare


def test_a_changed_approval_is_told_in_plain_words(said, purchase):
    new = deepcopy(purchase)
    new["activities"][1]["config"] = {
        "assignee": {"users": ["dan", "eve"]},
        "signing": "all",
        "operations": ["RETURN", "DELEGATE_H2H"],
        "due": {"within": "P2D"},
    }
    new["transitions"][1]["condition"] = "amount >= 2500 and order != 'amount > 1'"
    new["variables"]["required"] = ["order"]
    new["variables"]["properties"]["cc"] = {"type": "string", "title": "Cost centre"}
    new["guardConfig"]["noMatchPolicy"] = "SKIP"

    assert said(purchase, new) == {
        "Changed: The process": ["When no route applies: skip (was ask a person)"],
        "Changed: Step “Manager”": [
            "Who does it: Dan, Eve (was Requester's manager)",
            "Who must sign: everyone",
            "Allowed actions: send back, hand to a colleague",
            "Deadline · Within: 2 days",
        ],
        "Changed: Route from “Manager” to “Budget”": [
            (
                "Taken when: Amount is at least 2500 and Order is not 'amount > 1'"
                " (was Amount is more than 1000)"
            )
        ],
        "Changed: Field “Order”": ["Required: yes (was no)"],
        "Added: Field “Cost centre”": ["Type: text", "Required: no"],
    }


def test_the_order_of_routes_is_a_change(said, purchase):
    new = purchase | {"transitions": purchase["transitions"][::-1]}

    assert said(purchase, new) == {
        "Changed: Routes from “Manager”": ["Now tried in this order: Book, Budget"]
    }


def test_a_removed_step_stays_on_the_diagram_beside_an_added_one(root, purchase):
    new = deepcopy(purchase)
    del new["activities"][2], new["transitions"][3], new["transitions"][1]
    new["activities"][2]["config"]["activities"].append({"activityId": "x", "name": "<b>Note"})

    svg = picture(purchase, new, changes(purchase, new, root.directory))

    assert re.findall(r"dg-(step|arrow)[^\"]*is-(\w+)", svg).count(("arrow", "removed")) == 2
    assert sorted(re.findall(r"dg-step[^\"]*is-(\w+)", svg)) == ["added", "removed"]
    assert "<b>" not in svg


def leaves(value, path=()):
    if not isinstance(value, dict | list):
        yield path
        return
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        yield from leaves(each, (*path, key))


@pytest.mark.parametrize("name", library.names())
def test_no_change_to_a_template_goes_unmentioned(said, name):
    template = library.read(name)
    assert said(template, template) == {}
    for *path, last in set(leaves(template)) - {("processDefId",), ("variables", "type")}:
        holder = new = deepcopy(template)
        for key in path:
            holder = holder[key]
        holder[last] = [{"odd": "shape"}]
        assert said(template, new), (path, last)
    assert not re.search(r"[A-Z]+_[A-Z]|HUMAN|P\dD", str(said({}, template)))


def test_a_change_to_an_agent_is_said_in_plain_words(said):
    old, new = library.read("checked_expense"), library.read("checked_expense")
    check = new["activities"][1]
    check["llmMode"] = "PROGRESSIVE"
    check["config"]["tools"] = ["askHuman", {"skill": "pay", "needsApproval": True}]
    words = str(said(old, new))
    assert "How the agent works: makes a plan" in words
    assert (
        "Tools: ask a person a question, run the skill “pay” if a person approves "
        "(was search the knowledge base “policies”)"
    ) in words
