"""An LLM_AGENT, from the start of its request to the end. It is driven as `theirs.py` is."""

import os
import sys
import tempfile
import time
from uuid import UUID

import django

home = tempfile.TemporaryDirectory()
os.environ.update(
    DJANGO_SETTINGS_MODULE="ooder.settings",
    OODER_HOME=home.name,
    OODER_MODEL="instant",
    OODER_ALLOW_HOSTS="127.0.0.1",
)


def add_one(n: int) -> dict:
    """Add one."""
    return {"n": n + 1}


def definition():
    config = {"prompt": "{{ rounds }}", "tools": ["add_one"], "maxSteps": 500}
    steps = {
        "start": {"activityType": "START"},
        "ask": {
            "activityType": "LLM_AGENT",
            "config": config | {"outputs": {"n": "output.result"}},
        },
        "end": {"activityType": "END"},
    }
    return {
        "processDefId": "count",
        "activities": [{"activityId": name, **step} for name, step in steps.items()],
        "transitions": [
            {"sourceId": "start", "targetId": "ask"},
            {"sourceId": "ask", "targetId": "end"},
        ],
    }


def main():
    django.setup()
    from django.core.management import call_command

    from bpm.runtime.jobs.leases import JobId
    from bpm.runtime.jobs.running import run_job
    from bpm.skills import skill
    from bpm.tenants.importing import PersonRow, import_people
    from bpm.tenants.services import create_tenant
    from ooder.api import Actor

    call_command("migrate", verbosity=0)
    skill("add_one")(add_one)
    admin = PersonRow("root", "root", "root@bench.example", "Root", ("admin",), "")
    import_people(create_tenant("bench", "Bench").pk, [admin])
    root = Actor("bench", "root")
    root.publish(definition())
    for rounds in map(int, sys.stdin):
        started = time.perf_counter()
        instance = root.start("count", {"rounds": rounds})
        run_job(JobId(UUID(instance.id), 1))
        print(time.perf_counter() - started, flush=True)
        assert root.instance(instance.id).variables["n"] == f'{{"n":{rounds}}}'


if __name__ == "__main__":
    main()
