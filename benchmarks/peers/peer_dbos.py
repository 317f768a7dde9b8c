"""DBOS Transact on PostgreSQL. A human task is set_event (it is open), then recv."""

import asyncio
import threading

from dbos import DBOS
from harness import BRANCHES, STEPS, bench


@DBOS.step()
def add_one(n):
    return n + 1


@DBOS.step()
async def add_one_async(n):
    return n + 1


@DBOS.workflow()
def straight():
    n = 0
    for _ in range(STEPS):
        n = add_one(n)
    return n


@DBOS.workflow()
async def fanout(branches):
    return sum(await asyncio.gather(*(add_one_async(0) for _ in range(branches))))


def human_task(stage):
    DBOS.set_event(f"open{stage}", True)
    return DBOS.recv(f"task{stage}", timeout_seconds=60)


@DBOS.workflow()
def approval():
    n = add_one(0)
    if human_task(1):
        human_task(2)
        n = add_one(n)
    return n


def start():
    handle = DBOS.start_workflow(approval)
    assert DBOS.get_event(handle.workflow_id, "open1")
    return handle


def complete(handle, stage):
    DBOS.send(handle.workflow_id, True, f"task{stage}")
    if stage == 1:
        assert DBOS.get_event(handle.workflow_id, "open2")
    else:
        assert handle.get_result() == 2


def main(run):
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()

    def whole():
        if run.workload == "straight":
            assert straight() == STEPS
        else:
            branches = BRANCHES[run.workload]
            assert asyncio.run_coroutine_threadsafe(fanout(branches), loop).result() == branches

    # The default of 10 ms for batching notifications would dominate a completion.
    DBOS(
        config={
            "name": "bench",
            "system_database_url": run.url,
            "enable_otlp": False,
            "log_level": "ERROR",
            "notification_coalesce_sec": 0.001,
        }
    )
    DBOS.launch()
    try:
        if run.workload == "approval":
            run.measure_approval(start, complete)
        else:
            run.measure(whole)
    finally:
        DBOS.destroy()


if __name__ == "__main__":
    with bench("dbos", "dbos") as run:
        main(run)
