"""An agent in a scene group follows the group, not the process round it."""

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
