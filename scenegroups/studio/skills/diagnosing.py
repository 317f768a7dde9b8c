"""Why a request does not move, and what would move it."""

import re
from collections.abc import Iterator

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from bpm.kernel.state import Visit
from bpm.kernel.values import Variables
from bpm.kernel.vocabulary import ActivityType, InstanceStatus, Reason
from bpm.runtime.models import Instance
from humantasks import services
from humantasks.rules import holding
from humantasks.seen import SeenInstance
from scenegroups.studio.catalogue import FLOWS
from scenegroups.studio.skills.acting import lines, step

REQUEST_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
LATEST = 5

_LOOPED = gettext_lazy("It has gone back too often. An admin can let it go on, or end it.")
_MENDS = {
    Reason.RETRY_EXHAUSTED: gettext_lazy(
        "Its work keeps failing. An admin should mend what it calls, and then try it again."
    ),
    Reason.RETURN_LIMIT: _LOOPED,
    Reason.BACKWARD_LIMIT: _LOOPED,
    Reason.NO_MATCH_ESCALATION: gettext_lazy(
        "None of its routes applies. An admin should choose one, and add a default route."
    ),
    Reason.EXPRESSION_ERROR: gettext_lazy(
        "A rule cannot be worked out. An admin should correct the data, and then try it again."
    ),
    Reason.JOIN_STUCK: gettext_lazy(
        "It waits for a branch that will never come. An admin can let it go on without that."
    ),
    Reason.NO_ASSIGNEE: gettext_lazy(
        "Nobody may do it. An admin should fill the role or name a manager, and then try it again."
    ),
    Reason.CHILD_FAILED: gettext_lazy(
        "The process that it calls has failed. An admin should look at that, and try it again."
    ),
    Reason.STEP_LIMIT: gettext_lazy(
        "Its agent has used up its steps or budget. An admin can give it more by trying again."
    ),
}


@step("diagnose")
def diagnose(request: SeenInstance, message: str) -> Variables:
    """Of the requests that the message links to, or else the person's latest unfinished ones."""
    caller = request.caller
    unfinished = Instance.objects.filter(requester=caller.username, ended_at=None, parent_id=None)
    own = unfinished.exclude(process_def_id__in=FLOWS).order_by("-started_at")
    ids = REQUEST_ID.findall(message)[:LATEST] or own.values_list("pk", flat=True)[:LATEST]
    told = [line for pk in ids for line in _explain(services.get_instance(caller, pk))]
    return {"reply": lines(*told) or _("You have no unfinished request. Send me a link to one.")}


def _explain(instance: SeenInstance) -> Iterator[str]:
    yield f"{instance.title}:"
    if not instance.run.live:
        yield _("It has ended, so it waits for nothing.")
    elif instance.status is InstanceStatus.SUSPENDED:
        yield _("It is paused, and goes on when someone resumes it.")
    for visit in instance.run.live.values():
        if told := _holds_up(instance, visit):
            yield f"“{instance.node(visit.activity).name}”: {told}"
    for child in instance.children:
        if child.run.live:
            yield from _explain(child)


def _holds_up(instance: SeenInstance, visit: Visit) -> str:
    directory, node = instance.caller.directory, instance.node(visit.activity)
    if stop := visit.escalation:
        # The cause may quote a value.
        may_read = instance.caller.person.is_admin and not instance.hidden
        return f"{_MENDS[stop.reason]} {stop.message * may_read}".strip()
    if tasks := [task.record for task in instance.open_tasks if task.record.visit == visit.number]:
        names = ", ".join(
            person.name
            for person in directory.people.values()
            if person.active and any(holding.holds(instance.run, task, person) for task in tasks)
        )
        if not names:
            return str(_MENDS[Reason.NO_ASSIGNEE])
        return _("It waits for %s. A nudge from its page reminds them.") % names
    if node.type is ActivityType.AGENT_EVENT:
        if event := node.config.event_name:
            return _("It waits for the event “%s”. Check that its sender has sent it.") % event
        return _("It waits for its timer.")
    if visit.failures:
        return _("Its work has failed, and will be tried again.")
    return "" if visit.number in instance.run.state.scopes else _("It is under way.")
