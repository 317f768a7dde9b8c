"""What holds for every process, whatever people do. `OODER_GRAPHS=100000` tries more."""

import os
from collections import Counter
from random import Random

import pytest

from bpm.kernel.state import JUMP
from bpm.kernel.values import dumps
from bpm.kernel.vocabulary import ENDED
from humantasks.rules import holding
from tests.memory import Case
from tests.random_processes import FLAGS, Designer, play

GRAPHS = int(os.environ.get("OODER_GRAPHS", "600"))
BATCHES = 4
ONCE_FAILED = [8, 12281, 15152, 85262]


def played(graph, seed, check=lambda case: None, *, stored=True):
    random = Random(seed)
    case = Case(graph, stored=stored, **{flag: random.random() < 0.5 for flag in FLAGS})
    play(case, random, check)
    return case


def never_hangs(case):
    waits = case.inboxes() or case.jobs or case.subscriptions
    assert case.status in ENDED or case.status == "SUSPENDED" or waits


def leaves_nothing_behind(case):
    if case.status in ENDED:
        assert not any([case.jobs, case.subscriptions, case.state.tasks, case.state.scopes])
        assert all(task.closed_at for task in case.tasks.values())
        assert all(visit.ended_at for visit in case.visits.values())


def runs_each_activity_once_in_a_pass(case):
    graph, standing = case.graph, [v for v in case.visits.values() if not v.superseded]
    merges = [n for n in graph.nodes.values() if not n.is_join and n.inputs.bit_count() > 1]
    # A BACKWARD transition to an activity that is not on the token's path begins another pass.
    merges += [
        graph.edges[arrival.edge].target
        for visit in case.visits.values()
        for arrival in visit.arrivals
        if arrival.edge != JUMP and graph.edges[arrival.edge].backward
    ]
    for (_, name, _), runs in Counter((v.scope, v.activity, v.index) for v in standing).items():
        node = graph.nodes[name]
        assert runs == 1 or any(merge is node or merge.precedes(node) for merge in merges), name


def counts_the_approvals_that_stand(case):
    ended = [v for v in case.visits.values() if v.ended_at and not v.superseded]
    assert case.state.approved == sum(visit.approved for visit in ended)
    assert set(case.state.unapproved) <= {visit.number for visit in ended}


def stands_only_on_what_stands(case):
    for visit in case.visits.values():
        causes = [arrival.source for arrival in visit.arrivals] + [visit.scope] * bool(visit.scope)
        assert visit.superseded or not any(case.visits[cause].superseded for cause in causes)


def every_open_visit_has_someone(case):
    run = case.run()
    for visit in run.live.values():
        seats = run.tasks_of(visit)
        assert not seats or any(
            seat.job or (seat.status == "OPEN" and holding.holders(case.directory, seat))
            for seat in seats
        )


def four_eyes_hold(case):
    for visit in case.visits.values():
        assert len(set(visit.deciders)) == len(visit.deciders) or visit.is_loop
        if case.graph.nodes[visit.activity].is_approval:
            assert case.state.requester not in visit.deciders


def is_not_stuck_by_routing(case):
    """Until the first guard or SPECIAL_SEND, tokens have only followed their transitions."""
    for name, data in case.events:
        if name == "guard_escalation" and data["reasonCode"] == "JOIN_STUCK":
            assert case.graph.nodes[data["failedActivityId"]].join != "AND_JOIN"
        if name == "guard_escalation" or data.get("operation") == "SPECIAL_SEND":
            return


def check(case):
    never_hangs(case)
    leaves_nothing_behind(case)
    runs_each_activity_once_in_a_pass(case)
    counts_the_approvals_that_stand(case)
    stands_only_on_what_stands(case)
    every_open_visit_has_someone(case)
    four_eyes_hold(case)


@pytest.mark.parametrize("batch", range(BATCHES))
def test_random_processes(batch):
    statuses = Counter()
    for seed in [*range(batch, GRAPHS, BATCHES), *ONCE_FAILED[batch::BATCHES]]:
        designer = Designer(Random(seed))
        graph = designer.graph()
        try:
            case = played(graph, seed, check)
            assert case.status in ENDED or case.escalations()
            if not designer.doubts:
                is_not_stuck_by_routing(case)
            assert dumps(played(graph, seed, stored=False).events) == dumps(case.events)
        except Exception as failure:
            failure.add_note(f"seed {seed}")
            raise
        statuses[case.status] += 1
    assert statuses["COMPLETED"] > statuses.total() / 2
