"""What people did, each act with the data as it then stood. All of it comes from the journal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from uuid import UUID

from django.utils.translation import gettext, gettext_lazy
from msgspec.structs import replace

from bpm.kernel.values import Variables, loads
from bpm.runtime.models import Instance
from bpm.tenants.directory import Caller
from humantasks import inbox, wording
from humantasks.audit.reading import Entry, apply_changes, with_entries
from humantasks.forms.specs import Spec
from humantasks.pages.deeds import told
from humantasks.seen import SeenInstance

START, MIGRATION = "flow_start", "flow_migrated"
EVENTS = (START, MIGRATION, "human_operation")
PEOPLE = ("by", "requester", "onBehalfOf")
"""The fields of those events that name whose act it is."""

_MOVING_ON = ("flow_step", "flow_route")
_AUTHORITIES = {
    "assignee": gettext_lazy("Assigned to them"),
    "role": gettext_lazy("Member of the role"),
    "delegate": gettext_lazy("Handed to them by %(giver)s"),
    "substitute": gettext_lazy("Substitute"),
    "admin": gettext_lazy("Admin"),
}


@dataclass
class Act:
    request: SeenInstance
    then: SeenInstance
    """The request on the version that it had at the time."""
    number: int
    at: datetime
    event: str
    details: Variables
    variables: Variables = field(default_factory=dict)
    """With the person's own edits, and before any step that followed."""

    @property
    def by(self) -> str:
        return self.details.get("by") or self.details.get("requester") or ""

    @property
    def on_behalf_of(self) -> str:
        return self.details.get("onBehalfOf") or ""

    @property
    def comment(self) -> str:
        return self.details.get("comment") or ""

    @property
    def process(self) -> str:
        return wording.process_name(self.then)

    @property
    def step(self) -> str:
        graph = self.then.published.graph
        activity = graph.start.id if self.event == START else self.details.get("activityId")
        return wording.step_name(graph.nodes[activity]) if activity in graph.nodes else ""

    @property
    def sentence(self) -> str:
        if self.event == START:
            return gettext("%(name)s submitted it") % {"name": self.name_of(self.by)}
        if self.event == MIGRATION:
            words = gettext("%(name)s moved it from version %(fromVersion)s to %(toVersion)s")
            return words % (self.details | {"name": self.name_of(self.by)})
        return told(self.then, self.details)[0]

    @property
    def authority(self) -> str:
        right = "admin" if self.event == MIGRATION else self.details.get("authority", "")
        if words := _AUTHORITIES.get(right):
            return str(words) % {"giver": self.name_of(self.details.get("givenBy", ""))}
        return gettext("Requester") if self.by and self.by == self.request.head.requester else ""

    @cached_property
    def facts(self) -> dict[str, tuple[str, str]]:
        """Each variable's label and value, less what is hidden from the viewer."""
        graph, directory = self.then.published.graph, self.request.caller.directory
        shown = self.variables.keys() - self.request.hidden
        specs = (Spec.of(graph, n, directory) for n in graph.fields | self.variables if n in shown)
        return {spec.name: (spec.label, spec.show(self.variables[spec.name])) for spec in specs}

    @property
    def lines(self) -> list[tuple[str, str]]:
        return list(self.facts.values())

    def name_of(self, username: str) -> str:
        return wording.person_name(self.request, username)


def acts_in(caller: Caller, rows: Sequence[Instance]) -> Iterator[Act]:
    """Request by request, and oldest first in each."""
    seen = {one.head.id: one for one in inbox.seen_instances(caller, rows)}
    for row, entries in with_entries(rows):
        yield from _acts(seen[row.pk], entries)


def _acts(request: SeenInstance, entries: Iterable[Entry]) -> Iterator[Act]:
    variables: Variables = {}
    then = request
    for entry in entries:
        then = _on_version(then, entry.version_id)
        events, act = loads(entry.text), None
        for number, (name, data) in enumerate(events, entry.number - len(events) + 1):
            # A person's edits are written just after their act, so it is held back until then.
            if act and _comes_after(act, name, data):
                act.variables = dict(variables)
                yield act
                act = None
            if name == "variable_change":
                apply_changes(variables, data)
            elif name in EVENTS:
                act = Act(request, then, number, entry.at, name, data)
        if act:
            act.variables = dict(variables)
            yield act


def _comes_after(act: Act, event: str, data: Variables) -> bool:
    if event == "variable_change":
        return (data["by"] or "") != act.by
    return event in EVENTS or event in _MOVING_ON


def _on_version(request: SeenInstance, version_id: UUID) -> SeenInstance:
    if request.head.version_id == version_id:
        return request
    return SeenInstance(request.caller, replace(request.head, version_id=version_id))
