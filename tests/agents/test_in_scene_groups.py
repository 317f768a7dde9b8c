"""An agent in a scene group follows the group, not the process round it."""

import pytest

from bpm.kernel.errors import Invalid
from ooder.api import Actor
from tests.agents.skills import agent
from tests.flows import activity, flow, graph
from tests.scripted_model import calls


def test_it_has_the_groups_settings_and_waits_for_no_answer(run, model):
    model.will(calls("askHuman", question="Which city?"), "Lyon")
    ask = agent(tools=["askHuman"], outputs={"city": "output.result"})
    inner = graph("start>ask>end", ask=ask, end=activity("END", outputs={"city": "city"}))
    Actor("acme", "root").publish({"sceneGroupId": "trip", "llm": {"system": "Be brief."}, **inner})
    step = activity("TASK", taskMode="SCENE_GROUP") | {"sceneGroupId": "trip"}
    case = run(flow("start>scene>end", scene=step) | {"llm": {"system": "Be chatty."}})
    assert (case.seen().status, case.seen().variables) == ("COMPLETED", {"city": "Lyon"})
    assert "Nobody is asked" in model.heard()
    assert "Be brief." in str(model.calls)
    assert "Be chatty." not in str(model.calls)
    assert case.events("scene_progress")[-1]["status"] == "COMPLETED"


def test_it_inherits_through_two_groups_what_they_leave_open(run, model):
    def entering(name):
        step = activity("TASK", taskMode="SCENE_GROUP", inheritLlm=True) | {"sceneGroupId": name}
        return {"scene": step}

    model.will("Lyon")
    root = Actor("acme", "root")
    inner = graph("start>ask>end", ask=agent())
    root.publish({"sceneGroupId": "inner", "llm": {"temperature": 0.5}, **inner})
    root.publish({"sceneGroupId": "outer", **graph("start>scene>end", **entering("inner"))})
    process = flow("start>scene>end", **entering("outer"))
    case = run(process | {"llm": {"model": "large", "system": "Be chatty.", "temperature": 1}})
    [asked] = model.calls
    assert (case.seen().status, asked["model"], asked["temperature"]) == ("COMPLETED", "large", 0.5)
    assert "Be chatty." in str(asked)
    with pytest.raises(Invalid, match="which a scene group cannot"):
        root.publish(process | {"llm": {"system": "The salary is {{ salary }}."}})
