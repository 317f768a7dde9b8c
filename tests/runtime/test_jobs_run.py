"""`ooder run`: a definition file, unattended."""

import json
import os
import pty
import subprocess

import pytest

from tests.flows import activity, approval, flow, on_event, service, timer
from tests.live import OODER, Product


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


def calling(tmp_path, child, kind="CALL_ACTIVITY", **config):
    (tmp_path / "child.json").write_text(json.dumps(child | {"processDefId": "child"}))
    return flow("start>call>end", call=activity(kind, processDefId="child", **config))


def test_it_runs_the_processes_that_it_is_given_to_call(run, tmp_path):
    child = flow("start>end", end=activity("END", outputs={"twice": "n * 2"}))
    parent = calling(tmp_path, child, inputs={"n": "21"}, outputs={"answer": "output.twice"})
    assert "`child`. Give its file after --with" in run(parent).stderr
    done = run(parent, "--with", "child.json", "flow.json")
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)["variables"] == {"answer": 42}


@pytest.mark.parametrize("kind", ["CALL_ACTIVITY", "SUBPROCESS"])
def test_it_fails_where_another_file_would_wait_for_ever(run, tmp_path, kind):
    wait = activity("AGENT_EVENT", eventName="paid")
    child = flow("start>wait", on_event("wait", "end"), wait=wait)
    done = run(calling(tmp_path, child, kind), "--with", "child.json")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (1, "FAILED")
    assert "waits for a message" in done.stderr


def test_a_terminal_shows_progress_and_why_it_waits(tmp_path):
    definition = flow("start>wait", on_event("wait", "end"), wait=timer("P2D"))
    file = tmp_path / "flow.json"
    file.write_text(json.dumps(definition | {"processDefId": "slow"}))
    screen, terminal = pty.openpty()
    with subprocess.Popen([OODER, "run", file], stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        try:
            while b"Ctrl-C" not in shown:
                shown += os.read(screen, 1000)
        finally:
            process.terminate()
    os.close(screen)
    assert b"slow / start: completed" in shown
    assert b"Waiting for a timer of `wait` until " in shown
    assert process.returncode == 130
