"""The cost of one step in a small process and in one ten times larger, through the Python API.

It uses the database in DATABASE_URL, which must be a scratch one, or else a temporary SQLite file.
"""

import os
import statistics
import tempfile
import time
from itertools import pairwise

import django

ADD = {"activityType": "TASK", "taskMode": "SCRIPT", "config": {"assign": {"n": "n + 1"}}}
ASK = {"activityType": "HUMAN", "config": {"assignee": {"users": ["ann"]}}}
ROUNDS = 5


def definition(steps, edges):
    steps = {"start": {"activityType": "START"}, **steps, "end": {"activityType": "END"}}
    return {
        "processDefId": "bench",
        "activities": [{"activityId": name, **step} for name, step in steps.items()],
        "transitions": [{"sourceId": source, "targetId": target} for source, target in edges],
    }


def chain(size, step=ADD):
    steps = {f"s{i}": step for i in range(size)}
    return definition(steps, pairwise(["start", *steps, "end"])), {"n": 0}


def split(size):
    branches = {f"b{i}": ADD for i in range(size)}
    gates = {
        "fork": {"activityType": "TASK", "splitMode": "AND_SPLIT"},
        "join": {"activityType": "TASK", "joinMode": "AND_JOIN"},
    }
    edges = [edge for name in branches for edge in (("fork", name), (name, "join"))]
    return definition(branches | gates, [("start", "fork"), *edges, ("join", "end")]), {"n": 0}


def for_each(size, *, parallel):
    loop = {**ADD, "config": {**ADD["config"], "forEach": {"items": "lines", "parallel": parallel}}}
    variables = {"n": 0, "lines": list(range(size))}
    return definition({"each": loop}, pairwise(["start", "each", "end"])), variables


SHAPES = {
    "chain of inline steps": (chain, 1_000),
    "split into branches": (split, 1_000),
    "forEach, in order": (lambda size: for_each(size, parallel=False), 10_000),
    "forEach, in parallel": (lambda size: for_each(size, parallel=True), 10_000),
    "chain of human tasks": (lambda size: chain(size, ASK), 1_000),
}


def microseconds_per_step(actor, build, size):
    document, variables = build(size)
    actor.publish(document)
    took = []
    for _ in range(ROUNDS):
        began = time.perf_counter()
        instance = actor.start("bench", variables)
        while tasks := instance.open_tasks:
            instance = actor.operate(tasks[0].id, "SEND")
        took.append(time.perf_counter() - began)
        assert instance.status == "COMPLETED"
    return statistics.median(took) / size * 1e6


def main():
    django.setup()
    from django.core.management import call_command

    from bpm.tenants.importing import PersonRow, import_people
    from bpm.tenants.services import create_tenant
    from ooder.api import Actor

    call_command("migrate", verbosity=0)
    ann = PersonRow("row 1", "ann", "ann@bench.example", "Ann", ("admin",))
    import_people(create_tenant("bench").pk, [ann])
    actor = Actor("bench", "ann")
    for name, (build, size) in SHAPES.items():
        small, large = (microseconds_per_step(actor, build, n) for n in (size // 10, size))
        print(f"{name}: {small:.0f} µs a step at {size // 10}, {large:.0f} µs at {size}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(OODER_HOME=home, DJANGO_SETTINGS_MODULE="ooder.settings")
        main()
