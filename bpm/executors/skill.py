"""SKILLS tasks: call a registered Python function."""

import inspect
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import cache

from bpm.executors.base import Attempt, Executor, inputs_of
from bpm.kernel.document import Activity
from bpm.kernel.errors import Invalid, WorkFailed
from bpm.kernel.values import Json, clean
from bpm.kernel.vocabulary import TaskMode
from bpm.kernel.work import Result
from bpm.skills import registered


class SkillExecutor(Executor):
    name = "skill"

    def handles(self, activity: Activity) -> bool:
        return activity.task_mode is TaskMode.SKILLS

    def inline(self, activity: Activity) -> bool:
        skill = registered().get(activity.skill_id or "")
        return skill is not None and skill.inline

    def prepare(self, activity: Activity, names: Mapping[str, Json]) -> Json:
        return {"skillId": activity.skill_id, "inputs": inputs_of(activity, names)}

    def run(self, request: Json, attempt: Attempt) -> Result:
        skill = registered().get(request["skillId"])
        if skill is None:
            raise WorkFailed(
                f"The skill {request['skillId']!r} is not loaded here. "
                "Name its module in OODER_SKILLS on every server and worker."
            )
        # Copies, or an inline skill could change the variables behind the history's back.
        arguments = {
            name: deepcopy(value) if isinstance(value, (list, dict)) else value
            for name, value in request["inputs"].items()
        }
        for parameter in parameters_for_attempt(skill.function):
            arguments[parameter] = attempt
        return _result(skill.name, skill.function(**arguments))


@cache
def parameters_for_attempt(function: Callable[..., object]) -> tuple[str, ...]:
    # Annotations are text under `from __future__ import annotations`, and may not all resolve.
    return tuple(
        parameter.name
        for parameter in inspect.signature(function).parameters.values()
        if parameter.annotation in (Attempt, Attempt.__name__)
    )


def _result(skill_name: str, returned: object) -> Result:
    if returned is None:
        return Result()
    if not isinstance(returned, dict):
        raise WorkFailed(
            f"The skill {skill_name!r} returned a value of type {type(returned).__name__}. "
            "It must return a dict of variables, or None."
        )
    try:
        output = clean(returned, "its result")
    except Invalid as refusal:
        raise WorkFailed(f"The skill {skill_name!r} ran, but {refusal}") from None
    return Result(output, output)
