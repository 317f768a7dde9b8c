"""The tools that the loop itself answers: asking people, choosing a route, and planning."""

from dataclasses import dataclass

from bpm.kernel.values import Variables
from bpm.kernel.vocabulary import HumanMode

ROUTE_TO, PLAN = "routeTo", "plan"
ASKING = {"askHuman": HumanMode.FORM, "humanConfirm": HumanMode.APPROVAL}
MAX_QUESTION_LENGTH = 4000
MAX_PLAN_STEPS = 50

_TEXT = {"type": "string"}


@dataclass(frozen=True, slots=True)
class Builtin:
    name: str
    kind: str
    description: str
    parameters: Variables


def asking(name: str) -> Builtin:
    wanted = "an answer in words" if ASKING[name] is HumanMode.FORM else "a yes or a no"
    question = _TEXT | {"minLength": 1, "maxLength": MAX_QUESTION_LENGTH}
    description = f"Ask a person for {wanted}, and wait for it."
    return Builtin(name, "human", description, _object("question", question=question))


def routing(routes: dict[str, str]) -> Builtin:
    ways = "; ".join(f"{target}: {name}" for target, name in routes.items())
    description = f"Choose what happens next ({ways}). Call it last, with your `answer` or reason."
    parameters = _object("activityId", activityId=_TEXT | {"enum": list(routes)}, answer=_TEXT)
    return Builtin(ROUTE_TO, "route", description, parameters)


def planning(tools: list[str]) -> Builtin:
    tool = {"tool": _TEXT | {"enum": tools}} if tools else {}
    step = _object("goal", goal=_TEXT, **tool) | {"additionalProperties": False}
    steps = {"type": "array", "items": step, "minItems": 1, "maxItems": MAX_PLAN_STEPS}
    return Builtin(PLAN, "plan", "Set out the steps that are left.", _object("steps", steps=steps))


def _object(required: str, /, **properties: Variables) -> Variables:
    return {"type": "object", "properties": properties, "required": [required]}
