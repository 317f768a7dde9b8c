import pytest

from bpm.kernel.errors import Forbidden
from tests.flows import activity, approval, assign, back, edge, flow, gateway, human, service
from tests.memory import Case

CHOICE = gateway(splitMode="XOR_SPLIT")
ERP = service("http://erp.example", retryDelay="PT10S")


def counting_loop(**guard):
    routes = back("test", "add", "n < 6"), edge("test", "end", default=True)
    return Case(
        flow("start>add>test", *routes, add=assign(n="n + 1"), test=CHOICE, guard=guard), n=0
    )


def test_a_loop_stops_at_its_limit_and_gets_a_fresh_allowance():
    case = counting_loop()
    assert (case.escalations(), case.variables["n"]) == ([("test", "RETURN_LIMIT")], 4)
    case.do("root:test", "INTERVENE_EXCEPTION")
    assert (case.status, case.variables["n"]) == ("COMPLETED", 6)


def test_the_instance_has_a_limit_of_its_own():
    case = counting_loop(maxRetry=10, maxGlobalBackward=2)
    assert (case.escalations(), case.variables["n"]) == ([("test", "BACKWARD_LIMIT")], 3)
    case.do("root:test", route="end")
    assert case.status == "COMPLETED"


def test_a_return_past_the_limit_waits_for_an_admin():
    steps = {"a": human("bob"), "b": human("carol", operations=["RETURN"])}
    case = Case(flow("start>a>b>end", guard={"maxRetry": 1}, **steps))
    for _ in range(2):
        case.do("bob:a")
        case.do("carol:b", "RETURN")
    assert case.escalations() == [("b", "RETURN_LIMIT")]
    case.do("root:b", "INTERVENE_EXCEPTION")
    assert case.inboxes() == ["bob:a"]


def unmatched(policy, step=None):
    step = step or {**assign(n="n + 1"), "splitMode": "XOR_SPLIT"}
    routes = edge("a", "b", "n > 100"), "b>end"
    return Case(
        flow("start>a", *routes, a=step, b=human("carol"), guard={"noMatchPolicy": policy}), n=0
    )


@pytest.mark.parametrize(
    ("policy", "runs"), [("DEFAULT", 1), ("ESCALATE_HUMAN", 1), ("RETRY_LAST", 4)]
)
def test_no_match_asks_an_admin(policy, runs):
    case = unmatched(policy)
    assert (case.escalations(), case.variables["n"]) == ([("a", "NO_MATCH_ESCALATION")], runs)
    case.do("root:a", "INTERVENE_EXCEPTION", variables={"n": 101})
    assert (case.inboxes(), case.variables["n"]) == (["carol:b"], 101)


def test_skip_takes_the_first_way_forward_but_not_from_an_approval():
    case = unmatched("SKIP")
    assert (case.inboxes(), case.statuses("a")) == (["carol:b"], ["SKIPPED"])
    case = unmatched("SKIP", approval("bob"))
    case.approve("bob:a")
    assert case.escalations() == [("a", "NO_MATCH_ESCALATION")]


def test_a_broken_condition_is_not_false():
    routes = edge("pick", "check", "amount > 1000"), edge("pick", "end", default=True)
    case = Case(flow("start>pick", *routes, "check>end", pick=CHOICE), amount="a lot")
    assert case.escalations() == [("pick", "EXPRESSION_ERROR")]


def test_a_failed_assignment_writes_nothing():
    case = Case(flow("start>a>end", a=assign(first="1", second="missing")))
    assert (case.escalations(), case.variables) == ([("a", "EXPRESSION_ERROR")], {})
    case.do("root:a", "INTERVENE_EXCEPTION", variables={"missing": 2})
    assert case.variables == {"missing": 2, "first": 1, "second": 2}


def test_retries_back_off_and_then_escalate():
    case = Case(flow("start>erp>end", erp=ERP))
    for delay in (10, 20, 40):
        case.work("erp", error="503")
        case.wait(seconds=delay - 1)
        assert case.work_jobs() == []
        case.wait(seconds=1)
    case.work("erp", error="503")
    assert case.escalations() == [("erp", "RETRY_EXHAUSTED")]
    case.do("root:erp", "INTERVENE_EXCEPTION")
    case.work("erp")
    assert (case.status, case.statuses("erp")) == ("COMPLETED", ["COMPLETED"])


def test_the_error_transition_can_read_the_error():
    routes = edge("erp", "fix", "contains(output.error, '404')", trigger="error"), "fix>end"
    once = service("http://erp.example", maxRetry=0)
    definition = flow("start>erp>end", *routes, erp=once, fix=human("bob"))
    handled, unhandled = Case(definition), Case(definition)
    handled.work("erp", error="It answered 404.")
    unhandled.work("erp", error="It answered 500.")
    assert (handled.inboxes(), handled.statuses("erp")) == (["bob:fix"], ["FAILED"])
    assert unhandled.escalations() == [("erp", "RETRY_EXHAUSTED")]


def test_an_escalation_stops_only_its_own_token_and_goes_to_the_owners():
    steps = {"fork": gateway(splitMode="AND_SPLIT"), "a": assign(x="missing"), "b": human("bob")}
    case = Case(flow("start>fork>a>end", "fork>b>end", guard={"ownerRole": "finance"}, **steps))
    assert case.inboxes() == ["bob:b", "dan:a", "eve:a", "fay:a"]


def test_nobody_to_ask_is_never_an_approval():
    case = Case(flow("start>a>end", a=approval(assignee={"manager": 1})), by="carol")
    assert case.escalations() == [("a", "NO_ASSIGNEE")]
    with pytest.raises(Forbidden, match="nobody has given"):
        case.do("root:a", route="end")
    case.do("root:a", "INTERVENE_EXCEPTION", to="dan")
    assert case.inboxes() == ["dan:a"]


def test_an_unattended_run_fails_where_it_would_ask():
    case = Case(flow("start>end", end=activity("END", outputs={"x": "missing"})), unattended=True)
    assert (case.status, case.statuses("end"), case.tasks) == ("FAILED", ["FAILED"], {})
    assert "missing" in case.state.error
