"""Scripts that run away, in the real server and workers."""

from tests.flows import activity, assign, edge, flow

RUNAWAYS = [
    ("python", "while True: pass", "time limit"),
    ("python", "x = []\nwhile True: x.append('a' * 10**6)", "64 MiB"),
    ("javascript", "function main() { for (;;) {} }", "time limit"),
    (
        "javascript",
        "function main() { const x = []; for (;;) x.push(Array(1e5).fill(1)) }",
        "64 MiB",
    ),
]


def script(language, source, **config):
    return activity("TASK", taskMode="SCRIPT", language=language, source=source, **config)


def test_a_runaway_script_is_stopped_and_the_worker_does_the_next(product):
    company, started = product.company(), {}
    for language, source, cause in RUNAWAYS:
        limit = "PT0.3S" if cause == "time limit" else "PT10S"
        steps = {
            "wild": script(language, source, timeLimit=limit, maxRetry=0),
            "note": assign(why="steps.wild.error"),
            "tame": script("python", "said = why"),
        }
        paths = "start>wild>end", edge("wild", "note", trigger="error"), "note>tame>end"
        started[company.start(flow(*paths, **steps))] = cause
    for instance_id, cause in started.items():
        assert cause in company.completed(instance_id)["variables"]["said"]
    assert all(process.poll() is None for process in product.processes)
