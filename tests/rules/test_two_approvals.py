"""What needs two approvals never runs on one, whatever their people and the admin do."""

import os
from random import Random

from bpm.kernel.errors import Invalid
from tests.flows import approval, back, edge, flow, gateway, human, service
from tests.memory import Case
from tests.random_processes import FLAGS, OPERATIONS, play

RUNS = int(os.environ.get("OODER_GRAPHS", "600")) // 3
PAY = "pay"


def branch(name, random):
    """An approval into `pay`, with a random way of failing."""
    fix, appeal = f"{name}_fix", f"{name}_appeal"
    rejected = [
        [],
        [edge(name, "end", trigger="reject")],
        [edge(name, fix, trigger="reject"), back(fix, name)],
        [edge(name, fix, trigger="reject"), back(fix, name, "p"), edge(fix, "end2", default=True)],
        [edge(name, appeal, trigger="reject"), f"{appeal}>end2"],
        [back(name, "start") | {"trigger": "reject"}],
    ]
    config = {"operations": OPERATIONS, "skills": ["check"], "form": {"edit": ["q"]}}
    config["signing"] = random.choice(["any", "all", "sequential", {"quorum": 2}])
    paths = [f"fork>{name}>{PAY}", *random.choice(rejected)]
    if random.random() < 0.3:
        config["timeout"] = "P1D"
        paths.append(edge(name, "end2", trigger="timeout"))
    helper = human("bob", operations=OPERATIONS, skills=["check"], form={"edit": ["r"]})
    return paths, {
        name: approval(assignee={"role": "finance"}, **config),
        fix: helper,
        appeal: helper,
    }


def test_what_needs_two_approvals_never_runs_on_one():
    paid = 0

    def pays_only_on_both(case):
        standing = [visit for visit in case.visits.values() if not visit.superseded]
        if any(v.activity == PAY and (v.job or v.status == "COMPLETED") for v in standing):
            assert {"a", "b"} <= {visit.activity for visit in standing if visit.approved}, seed

    for seed in range(RUNS):
        random = Random(seed)
        (a_paths, a_steps), (b_paths, b_steps) = branch("a", random), branch("b", random)
        pay = service("https://bank.example", joinMode=random.choice(["OR_JOIN", "AND_JOIN"]))
        steps = {"fork": gateway(splitMode="AND_SPLIT"), PAY: pay, **a_steps, **b_steps}
        definition = flow("start>fork", *a_paths, *b_paths, f"{PAY}>end", **steps)
        try:
            case = Case(definition, **{flag: random.random() < 0.5 for flag in FLAGS})
        except Invalid:
            continue  # The deadlock search has refused it.
        play(case, random, pays_only_on_both)
        paid += "COMPLETED" in case.statuses(PAY)
    assert paid > RUNS / 10
