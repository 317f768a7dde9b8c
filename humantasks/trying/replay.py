"""Recent requests, tried with their recorded answers on their own version and on a draft.

Both trials use today's people, so that a difference comes from the draft alone.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from bpm.kernel.errors import Invalid
from bpm.kernel.graph import Graph
from bpm.kernel.state import Visit
from bpm.kernel.values import Variables
from bpm.kernel.vocabulary import ActivityType
from bpm.runtime import journal, models
from bpm.runtime.host import records
from bpm.tenants.directory import Caller
from humantasks import inbox
from humantasks.moving.mapping import propose
from humantasks.seen import SeenInstance
from humantasks.trying.answers import MISHAPS, Answer
from humantasks.trying.trial import MAX_VISITS, Route, Step, try_out
from humantasks.wording import is_automatic

MOST_REQUESTS = 50


@dataclass(frozen=True, slots=True)
class Difference:
    request: SeenInstance
    before: Route
    after: Route | Invalid
    """Or why the draft's form refuses its values."""


@dataclass(frozen=True, slots=True)
class Replay:
    compared: int
    differences: list[Difference]


def replay(caller: Caller, draft: Graph) -> Replay:
    """Call it inside the tenant's scope."""
    caller.require_admin()
    rows = models.Instance.objects.filter(process_def_id=draft.definition.process_def_id)
    compared, differences = 0, []
    for request in inbox.seen_instances(caller, rows.order_by("-started_at")[:MOST_REQUESTS]):
        # Its route on a draft would tell of values that are hidden from this admin.
        if request.hidden or request.head.state.last_visit > MAX_VISITS:
            continue
        recording, own = _Recording(request), request.published.graph
        try:
            before = recording.on(own, {name: name for name in own.nodes})
        except Invalid:  # It names someone who has since left.
            continue
        compared, names = compared + 1, propose(own, draft)
        try:
            after = recording.on(draft, names)
        except Invalid as refusal:
            differences.append(Difference(request, before, refusal))
            continue
        same = {name: name for name in draft.nodes}
        if _gist(before, names) != _gist(after, same):
            differences.append(Difference(request, before, after))
    return Replay(compared, differences)


def notable(route: Route) -> list[Step]:
    """Without the routing and the calculations."""
    return [
        step
        for step in route.steps
        if step.node.type is ActivityType.HUMAN or is_automatic(step.node)
    ]


def _gist(route: Route, names: Mapping[str, str | None]) -> object:
    """Parallel branches may be taken in any order, so the order counts only along each."""
    steps = notable(route)
    nodes = {step.node for step in steps}
    return (
        sorted((names[step.node.id] or "", sorted(step.assignees)) for step in steps),
        {(names[a.id], names[b.id]) for a in nodes for b in nodes if a.precedes(b)},
        {names[node.id]: node.config.signing for node in nodes},
        sorted(names[stop.node.id] or "" for stop in route.stops),
        route.outcome,
    )


class _Recording:
    """A request as it finally stands: what was sent back and done again counts once."""

    def __init__(self, request: SeenInstance) -> None:
        self.request, head, graph = request, request.head, request.published.graph
        written = defaultdict[int, Variables](dict)
        for event in journal.events_after(head.id, 0, head.last_event):
            if event.name == "variable_change":
                changes = (change for change in event.data["changes"] if "new" in change)
                written[event.data["visit"]] |= {c["name"]: c["new"] for c in changes}
        self.answers = defaultdict[str, list[Answer]](list)
        carried = defaultdict[str, Variables](dict)
        self.values: Variables = {}
        for visit in records(models.Visit.objects.filter(instance=head.id), Visit):
            if request.node(visit.activity).type is ActivityType.START and not visit.scope:
                self.values |= written[visit.number]
                continue
            carried[visit.activity] |= written[visit.number]
            if visit.trigger and not (visit.superseded or visit.bygone or visit.is_loop):
                outputs = graph.nodes[visit.activity].config.outputs
                values = {k: v for k, v in carried.pop(visit.activity).items() if k not in outputs}
                way = graph.edges[visit.taken[0]].target.id if visit.taken else None
                chose = way if graph.nodes[visit.activity].choices else None
                mishap = visit.trigger if visit.trigger in MISHAPS else None
                answer = Answer(visit.output, values, visit.decision, chose, mishap)
                self.answers[visit.activity].append(answer)

    def on(self, graph: Graph, names: Mapping[str, str | None]) -> Route:
        def renamed(answers: list[Answer]) -> Iterator[Answer]:
            return (replace(one, route=names.get(one.route or "")) for one in answers)

        given = {to: renamed(each) for name, each in self.answers.items() if (to := names[name])}
        computed = self.request.published.graph.read_only | graph.read_only
        values = {name: value for name, value in self.values.items() if name not in computed}
        request = self.request
        return try_out(
            graph.definition, request.caller.directory, request.head.requester, values, given
        )
