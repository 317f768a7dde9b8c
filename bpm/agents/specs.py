"""From the entries of `tools` to the toolboxes that have them."""

from collections.abc import Iterator

from bpm.agents.builtins import ASKING
from bpm.kernel.document import Activity, ToolSpec
from bpm.kernel.errors import WorkFailed
from bpm.kernel.wording import quote
from bpm.tools.base import Toolbox, toolboxes


def spelled_out(spec: ToolSpec) -> ToolSpec:
    """A bare name is a builtin if there is one, and else a skill."""
    if spec.sources:
        return spec
    builtin = spec.model_copy(update={"builtin": spec.name, "name": None})
    if spec.name in ASKING or any(toolbox.handles(builtin) for toolbox in toolboxes):
        return builtin
    return spec.model_copy(update={"skill": spec.name, "name": None})


def toolbox_for(spec: ToolSpec) -> Toolbox:
    for toolbox in toolboxes:
        if toolbox.handles(spec):
            return toolbox
    raise WorkFailed(f"There is no tool {quote(getattr(spec, spec.sources[0]))}.")


def faults(activity: Activity, tenant_id: int | None) -> Iterator[tuple[str, str]]:
    """What stands in the way of publishing an activity's agent."""
    lent = activity.config.agent
    for index, given in enumerate((lent or activity.config).tools):
        place = f"{'agent.' if lent else ''}tools.{index}"
        if len(given.sources) > 1 or not (given.sources or given.name):
            continue  # The validator has said so.
        spec = spelled_out(given)
        if lent and (spec.needs_approval or spec.builtin in ASKING):
            yield place, "An agent that drafts a task cannot wait for a person. Use an LLM_AGENT."
        elif spec.builtin not in ASKING:
            try:
                yield from ((place, fault) for fault in toolbox_for(spec).faults(spec, tenant_id))
            except WorkFailed as failure:
                yield place, str(failure)
