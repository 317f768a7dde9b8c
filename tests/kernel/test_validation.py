import json
import re
from copy import deepcopy
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from bpm.kernel.document import Definition
from bpm.kernel.errors import Invalid
from bpm.kernel.reading import as_document, read_document
from bpm.kernel.validation import Known, validate
from bpm.kernel.values import dumps, loads

KNOWN = Known(skills={"add_one"}, roles={"finance"}, users={"bob"}, processes={"pay"})
MANUAL = Path(__file__).parents[2] / "docs" / "definitions.md"
EXAMPLE = re.findall(r"```yaml\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[0]


def step(kind, **fields):
    own = {name: fields.pop(name) for name in list(fields) if name.endswith(("Mode", "skillId"))}
    return {"activityType": kind, **own, "config": fields}


def human(**fields):
    return step("HUMAN", **{"assignee": {"users": ["bob"]}} | fields)


def edge(source, target, **fields):
    return {"sourceId": source, "targetId": target, **fields}


def graph(*paths, **steps):
    """A path is "a>b>c" or an edge. Unless given, an activity's type follows from its name."""
    transitions = []
    for path in paths:
        stops = pairwise(path.split(">")) if isinstance(path, str) else None
        transitions += [edge(*pair) for pair in stops] if stops else [path]
    names = dict.fromkeys(each[end] for each in transitions for end in ("sourceId", "targetId"))
    types = {"sta": "START", "end": "END"}
    activities = [
        {"activityId": name, **(steps.get(name) or step(types.get(name[:3], "TASK")))}
        for name in names
        if name != "nowhere"
    ]
    return {"activities": activities, "transitions": transitions}


def flow(*paths, **steps):
    return {"processDefId": "purchase", **graph(*paths, **steps)}


def around(activity, *paths):
    return flow("start>a>end", *paths, a=activity)


def hooked(mode, *paths):
    hook = step("AGENT_EVENT", eventName="changed", eventMergeMode=mode)
    return flow("start>hook>b>end", edge("hook", "c", trigger="event"), *paths, hook=hook)


def nested(depth):
    inner = step("TASK")
    for n in range(depth):
        inner = step("SUBPROCESS", **graph(f"start{n}>s{n}>end{n}", **{f"s{n}": inner}))
    return around(inner)


def faults(document):
    with pytest.raises(Invalid) as refusal:
        validate(document, KNOWN)
    return refusal.value.faults


SOUND = {
    "the manual's example": read_document(EXAMPLE.encode()),
    "rework": flow(
        "start>a>end",
        edge("a", "fix", trigger="reject"),
        edge("fix", "a", transitionType="BACKWARD"),
        a=human(humanMode="APPROVAL", signing={"quorum": 1}, form={"edit": ["note"]}),
    ),
    "a plain wait": flow(
        "start>a", edge("a", "end", trigger="event"), a=step("AGENT_EVENT", eventName="paid")
    ),
    "an event branch with its own end": hooked("JOIN_BACK", "c>end2"),
    "an event branch that is waited for": hooked("MERGE_JOIN", "c>b"),
    "a call": around(step("CALL_ACTIVITY", processDefId="pay", inputs={"n": "steps.start.n"})),
    "the deepest nesting": nested(8),
    "a long chain": flow(">".join(["start", *(f"a{n}" for n in range(1500)), "end"])),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_definition_passes_and_reads_back_the_same(name):
    definition = validate(SOUND[name], KNOWN)
    stored = loads(dumps(as_document(definition)))
    assert validate(stored, KNOWN) == definition == Definition.model_validate(stored)


def test_other_spellings_mean_the_same():
    def both(script, person, trigger):
        paths = ("start>a>b>end", edge("a", "end2", trigger=trigger))
        return validate(flow(*paths, a=script, b=person))

    loose = both(
        step("script", assign={"n": 0, "rate": Decimal("0.10"), "ok": True, "lines": []}),
        step("Human_Task", assignee={"role": "finance"}, signing="ALL", operations=["return"]),
        "ERROR",
    )
    assign = {"n": "0", "rate": "0.10", "ok": "true", "lines": "[]"}
    person = human(
        humanMode="CONFIRM", assignee={"role": "finance"}, signing="all", operations=["RETURN"]
    )
    assert loose == both(step("TASK", taskMode="SCRIPT", assign=assign), person, "error")


def test_faults_of_shape_and_of_graph_come_together():
    document = flow(
        "start>a",
        edge("a", "end", condition="amount >"),
        edge("a", "nowhere"),
        "island>end",
        a=human(maxRetry="often"),
    )
    assert [(fault.activity_id, fault.place) for fault in faults(document)] == [
        ("a", "activity `a`, config.maxRetry"),
        ("a", "transition `a` → `end`, condition"),
        ("a", "transition `a` → `nowhere`, targetId"),
        ("island", "activity `island`"),
    ]


def service(**http):
    return around(step("TASK", taskMode="SERVICE", http={"url": "https://erp.example"} | http))


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (around(human(operatons=[])), "Did you mean `operations`?"),
        (around(human(form={"edits": []})), "Did you mean `edit`?"),
        (around(human() | {"timeout": "PT1H"}), "Move it into `config`"),
        (around(step("HUMANE")), "Found `HUMANE`, but expected one of"),
        (around(step("LLM_CALL")), "an LLM_AGENT needs it"),
        (around(human(signing={"quorum": 0})), "{quorum: N}"),
        (around(human(signing={"quorum": 2})), "exceeds the 1 assigned"),
        (around(human(assign={"a": "1"})), "config.assign: This does not apply to a HUMAN"),
        (around(step("HUMAN")), "Nobody is assigned"),
        (around(human(assignee="bob")), "expected an object"),
        (around(human(assignee={"role": "finance", "manager": 1})), "Give exactly one"),
        (around(human(assignee={"role": "finanse"})), "Did you mean `finance`?"),
        (around(human(assignee={"users": ["zed"]})), "no user `zed`"),
        (around(human(distinctFrom=["b"])), "no activity `b`"),
        (around(human(specialSendTargets=["b"])), "no activity `b`"),
        (around(human(outputs={"x": "steps.b.x"})), "no activity `b`"),
        (around(human(outputs={"steps": "1"})), "cannot name a variable"),
        (around(human(humanMode="EXCEPTION_INTERVENTION")), "Only a guard"),
        (around(human(timeout="PT1H")), "Add a transition with `trigger: timeout`"),
        (around(human(retryDelay="P1M")), "P30D"),
        (around(human(quorum=2)), "more than the forward transitions"),
        (around(human(form={"hide": ["pay"]})) | {"title": "{{ pay }}"}, "hides `pay`"),
        (around(step("TASK", taskMode="SERVICE")), "config.http: This is missing"),
        (around(step("TASK", taskMode="SKILLS", skillId="addone")), "Did you mean `add_one`?"),
        (around(step("CALL_ACTIVITY", processDefId="x")), "no published process `x`"),
        (around(step("AGENT_EVENT", eventType="timer", after="PT1H")), "without waiting"),
        (service(url="erp.example"), "no web address"),
        (service(json={"a": ["{{ 1 + }}"]}), "config.http.json.a.0: In `1 +`"),
        (around(human(), edge("a", "end", trigger="reject")), "only from an APPROVAL"),
        (around(human(), edge("a", "end", trigger="timeout")), "only from an activity with"),
        (around(human(), edge("a", "end2", default=True, condition="x")), "has no condition"),
        (around(human(), *(edge("a", e, default=True) for e in ("end", "end2"))), "are defaults"),
        (around(human(splitMode="AND_SPLIT"), edge("a", "end2", condition="x")), "OR_SPLIT"),
        (around(human(), "a>end"), "more than once"),
        (around(human(), "a>b>a"), "`b` → `a`: This closes a loop through `a`, `b`"),
        (around(human(), "a>b"), "activity `b`: This is a dead end"),
        (around(human(), "start2>a"), "is the START already"),
        (around(human(), "a>start"), "Nothing comes before a START"),
        (around(human(), "end>end2"), "Nothing follows an END"),
        (flow("a>end"), "There is no START"),
        (around(step("SUBPROCESS", **graph("start2>end"))), "Two activities have this id"),
        (around(step("SUBPROCESS", **graph("b>end2"))), "`a`, config.activities: There is no"),
        (hooked("AUTO_ADVANCE", "c>b"), "activity `b`: Both the event branch of `hook`"),
        (around(human()) | {"variables": {"type": "record"}}, "variables.type: This is not"),
        (around(human()) | {"variables": {"n": {"type": "number"}}}, "under `properties`"),
        (around(human()) | {"processDefId": "a/b"}, "web address"),
        (nested(9), "at most 8 deep"),
        ({"activities": [{}] * 5001}, "at most 5,000 activities"),
        ([], "not a list"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_mistake_is_one_fault_with_its_mend(document, message):
    [fault] = faults(document)
    assert message in str(fault)


def slots(value):
    for key in list(value if isinstance(value, dict) else range(len(value))):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


@pytest.mark.parametrize("junk", [None, True, -1, "", "%s", [[]], {"x": {}}], ids=repr)
def test_junk_anywhere_is_refused_or_kept_but_never_crashes(junk):
    document = deepcopy(SOUND["the manual's example"])
    del document["variables"]
    for holder, key in slots(document):
        original, holder[key] = holder[key], junk
        try:
            definition = validate(document, KNOWN)
        except Invalid as refusal:
            assert str(refusal) == "\n".join(map(str, refusal.faults)) != ""  # noqa: PT017
        else:
            assert validate(as_document(definition), KNOWN) == definition
        holder[key] = original


def test_the_command_passes_a_sound_file_and_lists_the_faults_of_the_others(tmp_path, capsys):
    sound, broken, missing = (tmp_path / name for name in ("sound", "broken", "missing"))
    sound.write_text(EXAMPLE, encoding="utf-8-sig")
    broken.write_bytes(dumps(flow("start>a", "island>end")))
    with pytest.raises(CommandError, match=r"(?s)Cannot read.*dead end.*`island`"):
        call_command("validate", missing, broken, sound)
    assert capsys.readouterr().out == f"{sound}: purchase is valid.\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("as_json", [False, True])
@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("operations", "operatons"),
        ("amount > 1000", "amount >>"),
        ("output.body.number", "output..number"),
        ("{{ goods }}", "{{ goods + }}"),
    ],
)
def test_a_fault_names_its_line(tmp_path, right, wrong, as_json, newline):
    text = EXAMPLE
    if as_json:
        text = json.dumps(json.loads(dumps(read_document(text.encode()))), indent="\t")
    line = text[: text.index(right)].count("\n") + 1
    file = tmp_path / "purchase"
    file.write_text(text.replace(right, wrong), encoding="utf-8-sig", newline=newline)
    with pytest.raises(CommandError) as refusal:
        call_command("validate", file)
    assert str(refusal.value).startswith(f"{file}:{line}: ")


def test_a_blank_id_is_refused():
    with pytest.raises(Invalid, match="expected a text that is not blank"):
        validate(flow("start> ", " >end"))


@pytest.mark.parametrize("setting", ["form: {hide: [%s]}", "approves: [%s]"])
@pytest.mark.parametrize(("name", "doubted"), [("amuont", True), ("amount", False), ("pin", False)])
def test_a_misspelt_variable_that_would_fail_in_silence_is_pointed_out(setting, name, doubted):
    text = EXAMPLE.replace("operations: [RETURN]", setting % name).replace(" for {{ amount }}", "")
    warnings = []
    validate(read_document(text.encode()), KNOWN, warnings.append)
    assert [each.endswith("Did you mean `amount`?") for each in warnings] == [True] * doubted
