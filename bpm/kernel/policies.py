"""What a scene group's `humanPolicy` does with a step that would wait for a person."""

from bpm.kernel.graph import Node
from bpm.kernel.routing import finish
from bpm.kernel.run import Run
from bpm.kernel.state import JUMP, Arrival, Visit
from bpm.kernel.vocabulary import HumanPolicy


def waits_for_people(run: Run, node: Node, *, approval: bool) -> bool:
    policy = run.graph.human_policy
    critical = approval or node.config.critical
    return policy is None or (policy is HumanPolicy.CRITICAL_PAUSE and critical)


def go_on_without_people(run: Run, visit: Visit, node: Node) -> None:
    """End the step with its form's defaults, by its first route."""
    policy = run.graph.human_policy
    if policy is HumanPolicy.SCENE_DRIVE and not run.state.unattended:
        run.open(node, visit.scope, (Arrival(JUMP, visit.number),)).aside = True
    if node.choices:
        visit.route = node.choices[0].target.id
        if visit.index is not None:
            run.live[visit.scope].route = visit.route
    # The start has already given each variable that had no value its default.
    form = {name: run.variables[name] for name in node.config.form.edit if name in run.variables}
    finish(run, visit, {"by": None, "comment": "", **form, "handledBy": policy})
