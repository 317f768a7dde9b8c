"""`ooder run`: a definition file, unattended."""

import json

import pytest

from tests.flows import activity, approval, flow, on_event, service, timer
from tests.live import Product


@pytest.fixture
def run(tmp_path):
    def run_file(definition, *words, **settings):
        (tmp_path / "flow.json").write_text(json.dumps(definition))
        return Product(tmp_path).command("run", "flow.json", *words, **settings)

    return run_file


def test_it_waits_for_timers_and_retries_and_prints_utf8_in_any_locale(run, stand_in):
    stand_in.statuses = [503]
    definition = flow(
        "start>wait",
        on_event("wait", "call"),
        "call>end",
        wait=timer("PT0.1S"),
        call=service(stand_in.url, retryDelay="PT0.05S"),
        end=activity("END", outputs={"item": "item_name", "call": "steps.call.body.call"}),
    )
    done = run(definition, "--input", '{"item_name": "椅子"}', LC_ALL="C", PYTHONUTF8="0")
    assert (done.returncode, done.stderr) == (0, "")
    instance = json.loads(done.stdout)
    assert instance["result"] == {"item": "椅子", "call": 2}
    assert [a["activityId"] for a in instance["activities"]] == ["start", "wait", "call", "end"]


@pytest.mark.parametrize(
    ("step", "onward", "reason"),
    [
        (approval(assignee={"role": "finance"}), "step>end", "needs a person"),
        (activity("AGENT_EVENT", eventName="paid"), on_event("step", "end"), "waits for a message"),
    ],
)
def test_it_fails_where_it_would_wait_for_ever(run, step, onward, reason):
    done = run(flow("start>step", onward, step=step))
    assert (done.returncode, json.loads(done.stdout)["status"]) == (1, "FAILED")
    assert f"step: It {reason}" in done.stderr


def test_broken_input_is_named(run):
    done = run(flow("start>end"), "--input", '{"amount": ')
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("--input: ")
