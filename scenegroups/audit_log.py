"""The `auditLog` of a SceneGroupOutput: what ran, who had a say, and what a policy decided."""

from bpm.definitions.versions import published
from bpm.kernel.graph import Graph
from bpm.kernel.state import Visit
from bpm.kernel.values import Variables
from bpm.kernel.vocabulary import ActivityType
from bpm.runtime import models
from bpm.runtime.head import Head
from bpm.runtime.host import records

MAX_ENTRIES = 1000
"""The latest that the parent is given. The group's own history keeps them all."""


def of(group: Head) -> list[Variables]:
    graph = published(group.version_id).graph
    rows = models.Visit.objects.filter(instance=group.id, is_loop=False)
    return [_entry(graph, visit) for visit in records(rows, Visit)]


def shows_judgement(log: list[Variables]) -> bool:
    return any("by" in entry or entry["activityType"] == ActivityType.LLM_AGENT for entry in log)


def _entry(graph: Graph, visit: Visit) -> Variables:
    node = graph.nodes[visit.activity]
    entry: Variables = {
        "activityId": node.id,
        "name": node.name,
        "activityType": node.type.value,
        "status": visit.status.value,
        "startedAt": visit.started_at.isoformat(),
        "endedAt": visit.ended_at and visit.ended_at.isoformat(),
    }
    if visit.superseded:
        entry["superseded"] = True
    if visit.decision:
        entry["decision"] = visit.decision.value
    if node.type is ActivityType.HUMAN and visit.output:
        if visit.deciders:
            entry |= {"by": list(visit.deciders), "answer": visit.output}
        else:
            entry["handledBy"] = visit.output.get("handledBy")
    return entry
