"""DELEGATE_H2T: a registered function drafts the task."""

import inspect

import msgspec
from django.utils.translation import gettext as _

from bpm.executors.base import Attempt, executor_named
from bpm.kernel.errors import WorkFailed
from bpm.kernel.state import Draft
from bpm.kernel.values import Variables
from bpm.kernel.vocabulary import Operation
from bpm.runtime.host import perform
from bpm.skills import registered
from humantasks.delegates.briefs import Brief


def draft(brief: Brief, skill_id: str, attempt: Attempt) -> Draft:
    request = {"skillId": skill_id, "inputs": _inputs(skill_id, brief.variables)}
    try:
        values = dict(perform(executor_named("skill"), request, attempt).variables)
    except WorkFailed as failure:
        message = _("The tool failed. Try again, or do the task yourself. %(error)s")
        raise WorkFailed(message % {"error": failure}) from None
    # A form's own field of one of these names is a variable like any other.
    advice = {n: values.pop(n) for n in {"decision", "comment"} & values.keys() - {*brief.writable}}
    whole = {"via": Operation.DELEGATE_H2T, "by": skill_id, "variables": values, **advice}
    try:
        return msgspec.convert(whole, Draft)
    except msgspec.ValidationError:
        raise WorkFailed(
            _("The tool must be corrected: its decision is approve or reject, its comment a text.")
        ) from None


def _inputs(skill_id: str, variables: Variables) -> Variables:
    """The variables that its parameters name; all of them for `**kwargs`."""
    skill = registered().get(skill_id)  # The executor explains one that is missing.
    parameters = inspect.signature(skill.function).parameters.values() if skill else ()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return variables
    return {p.name: variables[p.name] for p in parameters if p.name in variables}
