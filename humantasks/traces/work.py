"""All that one person may see of a request's agents. Give it to `agents/work.html` as `work`."""

from dataclasses import dataclass

from bpm.agents.events import STORED
from bpm.kernel.graph import Node
from bpm.kernel.vocabulary import ActivityType, Operation
from bpm.runtime.journal import events_after
from bpm.tools.artifacts import files_of
from bpm.tools.models import Artifact
from humantasks.events import may_read_agent, may_watch_agent
from humantasks.seen import SeenInstance
from humantasks.traces.trace import Trace

MOST_EVENTS = 2000


@dataclass(frozen=True, slots=True)
class Work:
    instance: SeenInstance
    traces: list[Trace]
    files: list[Artifact]
    is_whole: bool


def work_of(instance: SeenInstance) -> Work | None:
    """None, for no query, if the process has no agent. Call it inside the tenant's scope."""
    nodes = (node for version in instance.versions for node in version.graph.nodes.values())
    if not any(map(_may_have_agent, nodes)):
        return None
    last = instance.head.last_event
    skipped = max(0, last - MOST_EVENTS)
    traces: dict[int, Trace] = {}
    lenders: dict[str, str | None] = {}
    for event in events_after(instance.id, skipped, last - skipped):
        if event.name not in STORED:
            continue
        data = event.data
        number, lender = data["conversation"], data.get("lender")
        if event.name == "flow_artifact":
            lenders[data["artifactData"]["name"]] = lender
        if not may_watch_agent(instance, lender):
            continue
        if number not in traces:
            node, readable = instance.node(data["activityId"]), may_read_agent(instance, lender)
            traces[number] = Trace(
                instance, node, number, data["visit"], readable, number > skipped
            )
        traces[number].hear(event.name, data)
    files = files_of(instance.head.tenant_id, instance.id).defer("content")
    shown = [file for file in files if _may_read(instance, file, lenders)]
    return Work(instance, list(traces.values()), shown, not skipped)


def _may_have_agent(node: Node) -> bool:
    return node.type is ActivityType.LLM_AGENT or Operation.DELEGATE_H2A in node.config.operations


def _may_read(instance: SeenInstance, file: Artifact, lenders: dict[str, str | None]) -> bool:
    """A file from a lent task is the lender's. If that was long ago, it counts as another's."""
    was_lent = instance.node(file.activity_id).type is not ActivityType.LLM_AGENT
    return may_read_agent(instance, lenders.get(file.name, "" if was_lent else None))
