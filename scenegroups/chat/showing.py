"""The parts of the latest answer that the page draws: its steps and its draft."""

from dataclasses import dataclass
from typing import Self

from django.utils.safestring import SafeString

from bpm.definitions import exchange, publishing
from bpm.definitions.comparing.changes import Change, changes
from bpm.definitions.comparing.outline import Outline
from bpm.definitions.comparing.picture import picture
from bpm.definitions.models import Process
from bpm.diagrams import Mark, Marks, State, draw
from bpm.kernel.vocabulary import ActivityType, VisitStatus
from bpm.runtime.models import Visit
from bpm.tenants.directory import Caller
from humantasks import wording
from scenegroups.chat.answers import Answer

MOST_STEPS = 40
_ICONS = {VisitStatus.COMPLETED: "check", VisitStatus.FAILED: "x"}


@dataclass(frozen=True, slots=True)
class Step:
    name: str
    icon: str
    is_open: bool


def steps(answer: Answer) -> list[Step]:
    """The latest, through every hand-over and call. Gateways and sums are left out."""
    flows = {flow.head.id: flow for flow in answer.flows}
    visits = Visit.objects.filter(instance__in=flows).order_by("started_at", "number")
    found = []
    for flow, activity, status, ended_at in visits.values_list(
        "instance", "activity", "status", "ended_at"
    ):
        node = flows[flow].node(activity)
        if wording.is_automatic(node) or node.type is ActivityType.HUMAN:
            icon = _ICONS.get(VisitStatus(status), "minus") if ended_at else "loader-circle"
            found.append(Step(wording.step_name(node), icon, not ended_at))
    return found[-MOST_STEPS:]


@dataclass(frozen=True, slots=True)
class DraftCard:
    """The draft as it is now, and how it differs from when the message was sent."""

    process: Process
    is_published: bool
    diagram: SafeString
    changes: list[Change]
    faults: list[str]

    @classmethod
    def of(cls, caller: Caller, answer: Answer) -> Self | None:
        turn = answer.turn
        named = answer.draft or turn.draft
        if not (named and caller.person.is_admin):
            return None
        if not (process := Process.objects.filter(process_def_id=named).first()):
            return None
        document = exchange.document_of(process, exchange.DRAFT)
        before = turn.before if named == turn.draft else None
        listed = changes(before, document, caller.directory) if before else []
        faults = publishing.faults_of(caller, document)
        marks = {f.activity_id: Mark(State.FAULT, note=f.message) for f in faults if f.activity_id}
        name = Outline(document).step_name
        return cls(
            process,
            not publishing.has_unpublished_changes(process),
            picture(before, document, listed)
            if before and listed
            else draw(document, Marks(marks)),
            listed,
            [f"{name(f.activity_id)}: {f.message}" if f.activity_id else f.message for f in faults],
        )
