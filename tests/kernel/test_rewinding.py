import pytest

from bpm.kernel.errors import Invalid
from tests.flows import activity, approval, assign, back, edge, flow, gateway, graph, human
from tests.memory import Case

FORK = gateway(splitMode="AND_SPLIT")
CHOICE = gateway(splitMode="XOR_SPLIT")


def returner(username, **more):
    return human(username, operations=["RETURN"], **more)


def form(username, *editable):
    return human(username, humanMode="FORM", form={"edit": list(editable)})


PEOPLE = {"a": human("eve"), "b": human("bob"), "c": returner("carol"), "d": returner("dan")}


def diamond(**more):
    return Case(flow("start>a>fork>b>d>end", "fork>c>d", fork=FORK, **PEOPLE | more))


def test_a_return_into_one_branch_keeps_the_other():
    case = diamond()
    for entry in ("eve:a", "bob:b", "carol:c"):
        case.do(entry)
    case.do("dan:d", "RETURN", target="b")
    case.do("bob:b")
    assert case.inboxes() == ["dan:d"]
    assert (case.statuses("c"), case.statuses("d")) == (["COMPLETED"], ["RETURNED", "PAUSED"])


def test_a_return_to_before_the_split_takes_back_both_branches():
    case = diamond()
    case.do("eve:a")
    case.do("bob:b")
    with pytest.raises(Invalid, match="only to a step before"):
        case.do("carol:c", "RETURN", target="b")
    case.do("carol:c", "RETURN")
    case.do("eve:a")
    case.do("carol:c")
    assert case.inboxes() == ["bob:b"]


def test_a_return_to_the_winner_of_a_race_starts_the_loser_again():
    case = diamond(d=returner("dan", quorum=1))
    case.do("eve:a")
    case.do("bob:b")
    case.do("dan:d", "RETURN", target="b")
    assert case.inboxes() == ["bob:b", "carol:c"]


def test_a_return_to_the_quorum_itself_leaves_the_loser_cancelled():
    steps = PEOPLE | {"d": human("dan", quorum=1), "e": returner("fay")}
    case = Case(flow("start>fork>b>d>e>end", "fork>c>d", fork=FORK, **steps))
    case.do("bob:b")
    case.do("dan:d")
    case.do("fay:e", "RETURN")
    assert case.inboxes() == ["dan:d"]


def test_a_join_that_went_on_without_a_branch_waits_for_it_again():
    paths = "start>fork>b>d>end", "b>c>end", "fork>a>d"
    case = Case(flow(*paths, fork=FORK, **PEOPLE))
    case.do("eve:a")
    case.do("bob:b", route="c")
    assert case.inboxes() == ["carol:c", "dan:d"]
    case.do("carol:c", "RETURN")
    assert case.inboxes() == ["bob:b"]
    case.do("bob:b", route="d")
    assert case.inboxes() == ["dan:d"]


def test_a_return_follows_the_way_back_that_is_drawn():
    case = Case(flow("start>a>b>c>end", back("c", "a"), **PEOPLE))
    for entry in ("eve:a", "bob:b"):
        case.do(entry)
    case.do("carol:c", "RETURN")
    for entry in ("eve:a", "bob:b", "carol:c"):
        case.do(entry)
    assert case.status == "COMPLETED"


def test_the_requester_corrects_and_resubmits():
    case = Case(flow("start>a>end", a=approval("bob", operations=["RETURN"])), amount=900)
    case.do("bob:a", "RETURN")
    case.do("ann:start", variables={"amount": 700})
    case.approve("bob:a")
    assert (case.outcome, case.variables) == ("approved", {"amount": 700})


def test_an_end_that_is_taken_back_leaves_no_outcome():
    early = activity("END", outcome="early", outputs={"x": "1"})
    routes = "start>a>fork>c>end", edge("fork", "early", "first")
    steps = PEOPLE | {"a": form("eve", "first"), "fork": gateway(splitMode="OR_SPLIT")}
    case = Case(flow(*routes, early=early, **steps), first=True)
    case.do("eve:a")
    case.do("carol:c", "RETURN")
    case.do("eve:a", variables={"first": False})
    case.do("carol:c")
    assert (case.outcome, case.state.result) == (None, {})


def test_a_return_into_a_finished_subprocess_keeps_the_rest_of_it():
    inner = graph(
        "s>fork>a>j>e", "fork>b>j", s=activity("START"), e=activity("END"), fork=FORK, **PEOPLE
    )
    case = Case(flow("start>sub>d>end", sub=activity("SUBPROCESS", **inner), **PEOPLE))
    case.do("eve:a")
    case.do("bob:b")
    case.do("dan:d", "RETURN", target="a")
    assert case.inboxes() == ["eve:a"]
    case.do("eve:a")
    assert (case.inboxes(), case.statuses("sub")) == (["dan:d"], ["COMPLETED"] * 2)


def test_an_approval_lapses_when_a_person_changes_its_data():
    case = Case(flow("start>a>b>end", a=approval("bob"), b=form("dan", "amount", "note")), amount=9)
    case.approve("bob:a")
    case.do("dan:b", variables={"amount": 900, "note": "first"})
    case.approve("bob:a")
    case.do("dan:b", variables={"amount": 900, "note": "a later step's own field"})
    assert (case.outcome, case.statuses("end")) == ("approved", ["COMPLETED"])


def test_an_approver_may_change_what_they_then_approve():
    case = Case(flow("start>a>end", a=approval("bob", form={"edit": ["amount"]})), amount=9)
    case.approve("bob:a", variables={"amount": 8})
    assert case.outcome == "approved"


def test_signed_seats_lapse_too():
    both = approval("bob", "carol", signing="all", form={"edit": ["amount"]})
    case = Case(flow("start>a>end", a=both), amount=9)
    case.approve("bob:a")
    case.approve("carol:a", variables={"amount": 900})
    assert case.inboxes() == ["bob:a", "carol:a"]


@pytest.mark.parametrize("condition", ["amount > 1000", "gross > 1200"])
def test_raising_the_amount_later_does_not_get_round_finance(condition):
    routes = edge("pick", "budget", condition), edge("pick", "edit", default=True)
    steps = {"total": assign(gross="amount * 1.2"), "pick": CHOICE, "budget": approval("dan")}
    paths = "start>total>pick", *routes, "budget>edit>end"
    definition = flow(*paths, edit=form("ann", "amount"), **steps)
    modest, greedy = Case(definition, amount=5), Case(definition, amount=5)
    modest.do("ann:edit", variables={"amount": 6})
    greedy.do("ann:edit", variables={"amount": 5000})
    assert (modest.status, greedy.inboxes()) == ("COMPLETED", ["dan:budget"])
