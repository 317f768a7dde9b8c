"""Operation by kind of person by state. What is offered works, and all else is refused."""

from copy import deepcopy
from dataclasses import replace
from datetime import timedelta

import pytest

from bpm.kernel.errors import Conflict, Forbidden
from bpm.kernel.people import Absence
from bpm.kernel.vocabulary import Operation
from humantasks.rules import rights
from tests.flows import approval, flow, human
from tests.memory import COMPANY, MONDAY, Case, directory_of, person

PEOPLE = {
    "holder": "dan",
    "substitute": "sue",
    "requester": "ann",
    "admin": "root",
    "auditor": "aud",
    "colleague": "bob",
}
LISTED = "RETURN WITHDRAW SPECIAL_SEND DELEGATE_H2H DELEGATE_H2A DELEGATE_H2T ADD_SIGNER"
WORKING = f"SEND PAUSE TERMINATE COPY COMMENT {LISTED.replace('WITHDRAW', '')}"
FIELDS = {
    "SEND": {"decision": "approve"},
    "SPECIAL_SEND": {"target": "end"},
    "DELEGATE_H2H": {"to": "carol"},
    "ADD_SIGNER": {"to": "carol"},
    "COPY": {"to": "carol"},
}
# Everyone but an auditor may comment on a request that they can see. The services check that.
TABLE = {
    "open": {
        "holder": WORKING,
        "substitute": WORKING,
        "requester": "TERMINATE COMMENT NUDGE",
        "admin": "PAUSE TERMINATE DELEGATE_H2H COMMENT NUDGE",
        "colleague": "COMMENT",
    },
    "lent": {
        "holder": "PAUSE TERMINATE RELEASE COMMENT",
        "substitute": "PAUSE TERMINATE RELEASE COMMENT",
        "requester": "TERMINATE COMMENT",
        "admin": "PAUSE TERMINATE DELEGATE_H2H RELEASE COMMENT",
        "colleague": "COMMENT",
    },
    "on hold": {
        "holder": "RESUME TERMINATE COMMENT",
        "substitute": "RESUME TERMINATE COMMENT",
        "requester": "TERMINATE COMMENT",
        "admin": "RESUME TERMINATE COMMENT",
        "colleague": "COMMENT",
    },
    "sent": {"holder": "WITHDRAW"},
    "ended": {},
    "stopped": {
        "holder": "COMMENT",
        "substitute": "COMMENT",
        "requester": "TERMINATE COMMENT NUDGE",
        "admin": "PAUSE TERMINATE RETURN DELEGATE_H2H INTERVENE_EXCEPTION CLAIM COPY COMMENT",
        "colleague": "COMMENT",
    },
}


def case_that_is(state):
    assignee = {"manager": 9} if state == "stopped" else {"users": ["dan"]}
    step = approval(assignee=assignee, operations=LISTED.split(), skills=["check"])
    case = Case(flow("start>a>b>end", a=step, b=human("eve")))
    others = [person("sue"), person("aud", "auditor")]
    carol = person("carol", "admin")
    everyone = directory_of(*(COMPANY.people | {"carol": carol}).values(), *others)
    away = Absence("dan", MONDAY, MONDAY + timedelta(days=1))
    case.directory = replace(everyone, covered_by={"sue": (away,)})
    moves = {"lent": "DELEGATE_H2A", "on hold": "PAUSE", "sent": "SEND", "ended": "TERMINATE"}
    if move := moves.get(state):
        case.do("dan:a", move, **FIELDS.get(move, {}))
    return case


@pytest.mark.parametrize("kind", PEOPLE)
@pytest.mark.parametrize("state", TABLE)
def test_who_may_do_what(state, kind):
    case, username = case_that_is(state), PEOPLE[kind]
    allowed = set(TABLE[state].get(kind, "").split())
    asked = case.run(), case.tasks[1], case.directory.people[username]
    offered = rights.available_operations(*asked) + rights.available_operations(*asked, extras=True)
    assert set(offered) == allowed
    for operation in Operation:
        trial = deepcopy(case, {id(case.graph): case.graph})
        if operation in allowed:
            trial.operate(1, username, operation, **FIELDS.get(operation, {}))
            assert len(trial.events) > len(case.events)
        else:
            with pytest.raises((Conflict, Forbidden)):
                trial.operate(1, username, operation, **FIELDS.get(operation, {}))
