"""Ooder, through its Python API, with its default settings. Needs REDIS_URL."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import BRANCHES, STEPS, WORKLOADS, bench

OODER = str(Path(sys.executable).with_name("ooder"))
BATCH = 20  # instances queued at a time for the one worker


def definition(workload):
    def step(skill="add_one_inline"):
        return {
            "activityType": "TASK",
            "taskMode": "SKILLS",
            "skillId": skill,
            "config": {"inputs": {"n": "n"}},
        }

    if workload in BRANCHES:
        nodes = {f"b{i}": step() for i in range(BRANCHES[workload])}
        edges = [
            ("start", "split"),
            *(("split", b) for b in nodes),
            *((b, "join") for b in nodes),
            ("join", "end"),
        ]
        nodes["split"] = {"activityType": "TASK", "splitMode": "AND_SPLIT"}
        nodes["join"] = {"activityType": "TASK", "joinMode": "AND_JOIN"}
    else:
        human = {
            "activityType": "HUMAN",
            "humanMode": "APPROVAL",
            "config": {"assignee": {"users": ["bob"]}},
        }
        nodes = {
            "straight": {f"s{i}": step() for i in range(STEPS)},
            "durable": {f"s{i}": step("add_one") for i in range(STEPS)},
            "approval": {
                "s0": step(),
                "first": human,
                "gate": {"activityType": "TASK", "splitMode": "XOR_SPLIT"},
                "second": human,
                "last": step(),
            },
        }[workload]
        edges = list(zip(["start", *nodes], [*nodes, "end"], strict=False))
    transitions = [
        {"sourceId": a, "targetId": b, **({"condition": "n > 0"} if a == "gate" else {})}
        for a, b in edges
    ]
    if workload == "approval":
        transitions.append({"sourceId": "gate", "targetId": "end", "default": True})
    nodes = {"start": {"activityType": "START"}, **nodes, "end": {"activityType": "END"}}
    activities = [{"activityId": name, **node} for name, node in nodes.items()]
    return {
        "processDefId": workload,
        "name": workload,
        "activities": activities,
        "transitions": transitions,
    }


def set_up(run, home):
    (home / "people.csv").write_text(
        "username,email,name,roles,manager,department\n"
        "root,root@a.example,Root,admin,,Ops\nann,ann@a.example,Ann,,,Ops\nbob,bob@a.example,Bob,,,Ops\n"
    )
    os.environ.update(
        DATABASE_URL=run.url,
        OODER_HOME=str(home),
        OODER_SKILLS="ooder_skills",
        PYTHONPATH=str(Path(__file__).parent),
        DJANGO_SETTINGS_MODULE="ooder.settings",
    )
    for words in (
        ["migrate"],
        ["tenant", "create", "acme"],
        ["people", "import", "acme", str(home / "people.csv")],
    ):
        subprocess.run([OODER, *words], check=True, stdout=subprocess.DEVNULL)

    import django

    django.setup()


def batch(ann):
    deadline = time.monotonic() + 60
    for key in reversed([ann.start("durable", {"n": 0}).id for _ in range(BATCH)]):
        while (instance := ann.instance(key)).status != "COMPLETED":
            assert time.monotonic() < deadline
            time.sleep(0.01)
        assert instance.variables["n"] == STEPS


def main(run, home):
    set_up(run, home)
    from ooder.api import Actor

    Actor("acme", "root").publish(definition(run.workload))
    ann, bob, waiting = Actor("acme", "ann"), Actor("acme", "bob"), {}

    def start():
        instance = ann.start(run.workload, {"n": 0})
        waiting[instance.id] = instance
        return instance.id

    def complete(key, stage):
        instance = bob.operate(waiting.pop(key).open_tasks[0].id, "SEND", decision="approve")
        if stage == 1:
            waiting[key] = instance
        else:
            assert (instance.status, instance.variables["n"]) == ("COMPLETED", 2)

    def whole():
        instance = ann.start(run.workload, {"n": 0})
        assert instance.status == "COMPLETED"
        assert instance.variables["n"] >= (STEPS if run.workload == "straight" else 1)

    if run.workload == "approval":
        run.measure_approval(start, complete)
    elif run.workload == "durable":
        worker = subprocess.Popen(
            [OODER, "worker"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        try:
            run.measure(lambda: batch(ann), unit="batch")
        finally:
            worker.terminate()
            worker.wait()
        run.result["instances_per_s"] = run.result["batchs_per_s"] * BATCH
    else:
        run.measure(whole)


if __name__ == "__main__":
    with (
        bench("ooder", "ooder", [*WORKLOADS, "durable"]) as run,
        tempfile.TemporaryDirectory() as home,
    ):
        main(run, Path(home))
