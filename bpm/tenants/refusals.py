"""Refusals and faults in the reader's language. REST and the command line keep the English."""

from django.utils.translation import gettext

from bpm.kernel.errors import Fault, Invalid, Refusal


def explain(problem: Refusal | Fault) -> str:
    if isinstance(problem, Invalid) and problem.faults:
        return "\n".join(map(with_place, problem.faults))
    if isinstance(problem, Fault) and not problem.template:
        return gettext(problem.message)
    template = gettext(problem.template)
    return template % problem.values if problem.values else template


def with_place(fault: Fault) -> str:
    return str(Fault(fault.place, explain(fault)))
