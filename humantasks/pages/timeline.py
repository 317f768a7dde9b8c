"""Who did what to a request, and what it waits for. Routing and calculations are left out."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from heapq import merge
from operator import attrgetter

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django_stubs_ext import StrOrPromise

from bpm.kernel.graph import Node
from bpm.kernel.values import Variables
from bpm.kernel.vocabulary import (
    ActivityType,
    Decision,
    InstanceStatus,
    Operation,
    Reason,
    TaskMode,
    VisitStatus,
)
from bpm.runtime.journal import events_after
from humantasks import wording
from humantasks.forms.specs import Spec
from humantasks.seen import SeenInstance, SeenTask


@dataclass(slots=True)
class Entry:
    text: StrOrPromise
    icon: str
    tone: str = "plain"
    note: str = ""
    step: str = ""
    at: datetime | None = None
    """None for what is going on now."""
    link: str = ""


_DEEDS: dict[str, tuple[str, str, str]] = {
    Decision.APPROVE: (gettext_noop("%(name)s approved"), "check", "good"),
    Decision.REJECT: (gettext_noop("%(name)s rejected"), "x", "bad"),
    Operation.SEND: (gettext_noop("%(name)s completed this step"), "check", "good"),
    Operation.RETURN: (gettext_noop("%(name)s sent it back to “%(target)s”"), "undo-2", "warn"),
    Operation.PAUSE: (gettext_noop("%(name)s put it on hold"), "pause", "warn"),
    Operation.RESUME: (gettext_noop("%(name)s resumed it"), "play", "plain"),
    Operation.TERMINATE: (gettext_noop("%(name)s cancelled the request"), "ban", "plain"),
    Operation.INTERVENE_EXCEPTION: (gettext_noop("%(name)s tried again"), "refresh-cw", "plain"),
    "resubmit": (gettext_noop("%(name)s submitted it again"), "send", "active"),
    "go on": (gettext_noop("%(name)s let it go on to “%(target)s”"), "skip-forward", "warn"),
    "hand over": (gettext_noop("%(name)s gave this step to %(to)s"), "user-plus", "plain"),
}


def timeline(instance: SeenInstance) -> list[Entry]:
    return [*merge(_past(instance), _calls(instance), key=attrgetter("at")), *_present(instance)]


def _calls(instance: SeenInstance) -> Iterator[Entry]:
    for child in instance.children:
        node = instance.published.graph.nodes[child.called_at]
        text = (
            _("Handed over to “%(title)s”") if node.config.hand_over else _("Started “%(title)s”")
        )
        status = wording.status_of(child)
        yield Entry(
            text % {"title": child.title},
            "corner-down-right",
            status.tone,
            step=str(status.text),
            at=child.head.started_at,
            link=reverse("request", args=[child.id]),
        )


def _past(instance: SeenInstance) -> Iterator[Entry]:
    head = instance.head
    for event in events_after(head.id, 0, head.last_event):
        tell, data = _TELLERS.get(event.name), event.data
        if tell and (entry := tell(instance, data)):
            node = _node(instance, data.get("activityId") or data.get("failedActivityId"))
            entry.at, entry.step = event.at, wording.step_name(node) if node else ""
            yield entry


def _present(instance: SeenInstance) -> Iterator[Entry]:
    if instance.status is InstanceStatus.SUSPENDED:
        yield Entry(wording.status_of(instance).text, "pause", "warn")
        return
    seats: defaultdict[int, list[SeenTask]] = defaultdict(list)
    for task in instance.open_tasks:
        seats[task.record.visit].append(task)
    for visit in instance.run.live.values():
        node = instance.run.node(visit)
        if tasks := seats.get(visit.number):
            label = wording.waiting_for(tasks)
            yield Entry(label.text, "hourglass", label.tone, step=wording.step_name(node))
        elif _is_automatic(node) and not visit.is_loop:
            yield Entry(_("In progress"), "loader", "active", step=wording.step_name(node))


def _node(instance: SeenInstance, activity_id: str | None) -> Node | None:
    return instance.published.graph.nodes.get(activity_id or "")


def _is_automatic(node: Node) -> bool:
    """Whether it is work, or a wait, that people would want to hear of."""
    if node.type is ActivityType.TASK:
        return node.activity.task_mode in (TaskMode.SERVICE, TaskMode.SKILLS)
    kinds = (ActivityType.LLM_AGENT, ActivityType.CALL_ACTIVITY, ActivityType.AGENT_EVENT)
    return node.type in kinds


def _started(instance: SeenInstance, data: Variables) -> Entry:
    if parent := instance.parent:
        text = _("Started as part of “%(title)s”") % {"title": parent.title}
        return Entry(text, "corner-down-right", "active", link=reverse("request", args=[parent.id]))
    if not data["requester"]:
        return Entry(_("Started automatically"), "zap", "active")
    name = wording.person_name(instance, data["requester"])
    return Entry(_("%(name)s made the request") % {"name": name}, "send", "active")


def _operated(instance: SeenInstance, data: Variables) -> Entry:
    deed, target = data.get("decision") or data["operation"], _node(instance, data.get("target"))
    if deed == Operation.SEND and target:
        deed = "go on"
    elif deed == Operation.SEND and data["activityId"] == instance.published.graph.start.id:
        deed = "resubmit"
    elif deed == Operation.INTERVENE_EXCEPTION and data.get("to"):
        deed = "hand over"
    text, icon, tone = _DEEDS[deed]
    values = {
        "name": wording.person_name(instance, data["by"]),
        "to": wording.person_name(instance, data.get("to")),
        "target": wording.step_name(target) if target else "",
    }
    return Entry(_(text) % values, icon, tone, data["comment"])


def _edited(instance: SeenInstance, data: Variables) -> Entry | None:
    changes = [change for change in data["changes"] if change["name"] not in instance.hidden]
    if not (changes and data["by"]) or data["visit"] == 1:  # The first visit is the request itself.
        return None
    lines = []
    for change in changes:
        spec = Spec.of(instance.published.graph, change["name"])
        values = [spec.show(change[side]) or "-" for side in ("old", "new") if side in change]
        lines.append(f"{spec.label}: {' → '.join(values)}")
    text = _("%(name)s updated the details") % {"name": wording.person_name(instance, data["by"])}
    return Entry(text, "pencil", note="\n".join(lines))


def _stepped(instance: SeenInstance, data: Variables) -> Entry | None:
    node = _node(instance, data["activityId"])
    if data["phase"] == "retry":
        return Entry(_("An attempt failed, and will be repeated"), "refresh-cw", "warn")
    if data["phase"] == "ended" and node and _is_automatic(node):
        if data["status"] == VisitStatus.COMPLETED and node.type is not ActivityType.CALL_ACTIVITY:
            return Entry(_("Done automatically"), "zap", "good")
        if data["status"] == VisitStatus.FAILED:
            return Entry(_("This step failed"), "triangle-alert", "bad")
    return None


def _stopped(instance: SeenInstance, data: Variables) -> Entry:
    return Entry(wording.REASONS[Reason(data["reasonCode"])], "triangle-alert", "warn")


def _lapsed(instance: SeenInstance, data: Variables) -> Entry:
    return Entry(_("The details changed, so this step is done again"), "history", "warn")


def _ended(instance: SeenInstance, data: Variables) -> Entry:
    status = wording.status_of(instance)
    return Entry(status.text, "flag", status.tone)


_TELLERS: dict[str, Callable[[SeenInstance, Variables], Entry | None]] = {
    "flow_start": _started,
    "human_operation": _operated,
    "variable_change": _edited,
    "flow_step": _stepped,
    "guard_escalation": _stopped,
    "approval_lapsed": _lapsed,
    "flow_complete": _ended,
}
