"""Where the event branch of a hook, an AGENT_EVENT with a main branch, comes to its end."""

from bpm.kernel.causality import causes
from bpm.kernel.graph import Node
from bpm.kernel.run import Run
from bpm.kernel.state import JUMP, Visit
from bpm.kernel.vocabulary import ActivityType, EventMergeMode, Trigger


def completed_by(run: Run, visit: Visit) -> list[Visit]:
    """The hooks whose event branch is over with this visit, the latest first.

    A branch is over at an END or, for a MERGE_JOIN, where it first meets the main branch.
    """
    node = run.node(visit)
    is_end = node.type is ActivityType.END
    if not (node.inputs & run.graph.event_branches and (is_end or node.inputs.bit_count() > 1)):
        return []
    earlier, hooks = causes(run, visit.arrivals), set()
    for arrival in (arrival for step in (visit, *earlier.values()) for arrival in step.arrivals):
        edge = run.graph.edges[arrival.edge]
        if arrival.edge == JUMP or edge.trigger is not Trigger.EVENT:
            continue
        if merges(edge.source):
            since = (step for step in earlier.values() if step.number > arrival.source)
            has_met = any(_merges_at(edge.source, run.node(step)) for step in since)
            is_over = not has_met and (is_end or _merges_at(edge.source, node))
        else:
            is_over = is_end
        if is_over and edge.source.edges(Trigger.DONE):
            hooks.add(arrival.source)
    return [earlier[number] for number in sorted(hooks, reverse=True)]


def report_completed(run: Run, hooks: list[Visit]) -> None:
    for hook in hooks:
        run.report_step(hook, "event_completed")


def merges(node: Node) -> bool:
    return node.activity.event_merge_mode is EventMergeMode.MERGE_JOIN


def joins_back(node: Node) -> bool:
    return node.activity.event_merge_mode is EventMergeMode.JOIN_BACK


def _merges_at(hook: Node, node: Node) -> bool:
    return all(node.inputs & hook.reach_by(branch) for branch in (Trigger.DONE, Trigger.EVENT))
