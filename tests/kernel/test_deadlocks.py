import pytest

from bpm.kernel import deadlocks
from bpm.kernel.errors import Invalid
from bpm.kernel.validation import validate
from tests.flows import activity, approval, back, edge, flow, gateway, graph, human, service

FORK = gateway(splitMode="AND_SPLIT")
CHOICE = gateway(splitMode="XOR_SPLIT")
JOIN = gateway(joinMode="AND_JOIN")
BOTH = ("start>fork>a>join>end", "fork>b>join")
EITHER = (
    *("start>pick", edge("pick", "a", "x > 0"), edge("pick", "b", default=True)),
    *("a>join>end", "b>join"),
)


def process(*paths, **steps):
    return flow(*paths, **{"fork": FORK, "pick": CHOICE, "join": JOIN, **steps})


def warnings_about(definition):
    warnings = []
    validate(definition, None, warnings.append)
    return warnings


def test_a_choice_before_an_and_join_is_refused_with_the_path_that_hangs():
    with pytest.raises(Invalid) as refused:
        validate(process(*EITHER))
    (fault,) = refused.value.faults
    assert fault.activity_id == "join"
    assert "wait for ever for `b` after start → pick → a (on `x > 0`) → join." in fault.message


HANGING = {
    "an error leaves the branch": process(
        *BOTH, edge("a", "end2", trigger="error"), a=service("https://erp.example")
    ),
    "a timeout leaves the branch": process(
        *BOTH, edge("a", "end2", trigger="timeout"), a=human("bob", timeout="P1D")
    ),
    "a person chooses another way": process(*BOTH, "a>end2", a=human("bob")),
    "one input gets two tokens": process(*BOTH, "fork>c>a", a=gateway(joinMode="XOR_JOIN")),
    "inside a subprocess": flow(
        "start0>sub>end0",
        start0=activity("START"),
        sub=activity("SUBPROCESS", **graph(*EITHER, pick=CHOICE, join=JOIN)),
    ),
}
SOUND = {
    "plain branches": process(*BOTH),
    "a choice within a branch": process(
        *("start>fork>pick", edge("pick", "a", "x > 0"), edge("pick", "c", default=True)),
        *("a>c>join>end", "fork>b>join"),
    ),
    "a rejection calls the join off": process(
        *BOTH, edge("a", "end2", trigger="reject"), a=approval("bob")
    ),
    "rework within a branch": process(
        *BOTH, edge("a", "fix", trigger="reject"), back("fix", "a"), a=approval("bob")
    ),
    "going back into one branch": process(*BOTH, back("join", "a", "again")),
    "the other way ends everything": process(
        *BOTH, "a>end2", a=human("bob"), end2=activity("END", terminate=True)
    ),
    "a quorum within a branch": process(
        *("start>fork>fork2>c>a>join>end", "fork2>d>a", "fork>b>join"),
        fork2=FORK,
        a=gateway(quorum=1),
    ),
}


@pytest.mark.parametrize("name", HANGING)
def test_what_could_hang_is_refused(name):
    with pytest.raises(Invalid, match="would wait for ever"):
        validate(HANGING[name])


@pytest.mark.parametrize("name", SOUND)
def test_what_cannot_hang_passes_without_a_warning(name):
    assert warnings_about(SOUND[name]) == []


def test_the_author_is_told_where_timing_decides():
    shared = process(*BOTH, "a>first>end2", "fork>c>first", a=FORK, first=gateway(quorum=1))
    (warning,) = warnings_about(shared)
    assert warning.startswith("The AND_JOIN `join` may lose a branch when `first` cancels work")


def test_the_author_is_told_when_the_search_gives_up(monkeypatch):
    monkeypatch.setattr(deadlocks, "MAX_SITUATIONS", 5)
    (warning,) = warnings_about(process(*BOTH))
    assert warning.startswith("There are too many routes")


def test_two_hundred_branches_that_each_choose_are_searched_whole():
    paths, picks = ["start>fork", "join>end"], {}
    for n in range(200):
        picks[f"pick{n}"] = CHOICE
        paths += [f"fork>pick{n}", f"a{n}>b{n}>join"]
        paths += [edge(f"pick{n}", f"a{n}", "x > 0"), edge(f"pick{n}", f"b{n}", default=True)]
    assert warnings_about(process(*paths, **picks)) == []
