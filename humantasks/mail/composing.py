"""The words of a mail about a request, as its reader sees it when the mail is sent."""

from django.urls import reverse
from django.utils import formats, timezone
from django.utils.translation import gettext as _

from bpm.kernel.errors import Forbidden, NotFound
from bpm.kernel.vocabulary import ActivityType, HumanMode, Operation
from bpm.tenants.directory import Caller, current_directory
from humantasks import services, wording
from humantasks.mail.models import Letter
from humantasks.mail.news import News
from humantasks.mail.notes import Note
from humantasks.pages.facts import key_facts
from humantasks.rules import holding
from humantasks.seen import SeenInstance, SeenTask

_ABOUT_THE_REQUEST = (News.COPY, News.COMMENT, News.RESULT)


def compose(letter: Letter) -> Note | None:
    kind, details, member = News(letter.kind), letter.details, letter.member
    try:
        caller = Caller.of(
            current_directory(member.tenant_id, member.tenant.stamp), member.username
        )
        instance = services.get_instance(caller, details["instance"])
    except (Forbidden, NotFound):
        return None
    tasks = (instance.task(number) for number in details["tasks"])
    task = next((task for task in tasks if _still_matters(kind, task)), None)
    if not (task or kind in _ABOUT_THE_REQUEST):
        return None
    names = {"title": instance.title, "by": wording.person_name(instance, details.get("by"))}
    if task:
        subject, lead = _about_task(kind, task, details.get("operation"))
        names |= {"step": wording.step_name(task.node), "late": _holder_name(task)}
    else:
        subject, lead = _about_request(kind, details.get("operation"))
        names["result"] = str(wording.status_of(instance).text)
    return Note(
        subject % names,
        lead % names,
        _("Open the task") if task and task.is_mine else _("Open the request"),
        reverse("mail-link", args=[member.tenant.slug, instance.id]),
        title=instance.title,
        facts=_facts(instance, task),
        quote=details.get("comment", ""),
        quoted=names["by"],
        footer=_standing_in(task) if task else "",
    )


def _still_matters(kind: News, task: SeenTask) -> bool:
    if kind is News.ESCALATED:
        return task.record.closed_at is None
    return kind not in _ABOUT_THE_REQUEST and task.is_mine


def _about_task(kind: News, task: SeenTask, operation: str | None) -> tuple[str, str]:
    match kind:
        case News.HANDED_BACK if task.draft and task.draft.error:
            return _("Back with you: %(title)s"), _("“%(step)s” could not be drafted for you.")
        case News.HANDED_BACK:
            return _("Back with you: %(title)s"), _("The help that you asked for is ready.")
        case News.NUDGE:
            return _("Reminder: %(title)s"), _("%(by)s is waiting for you to do “%(step)s”.")
        case News.REMINDER:
            return _("Due soon: %(title)s"), _("Your task “%(step)s” is due soon.")
        case News.OVERDUE:
            return _("Overdue: %(title)s"), _("Your task “%(step)s” is overdue.")
        case News.ESCALATED:
            return _("Overdue in your team: %(title)s"), _("“%(step)s” still waits for %(late)s.")
        case News.TAKEN_OVER:
            return _("Passed to you: %(title)s"), _("“%(step)s” was overdue, so it is now yours.")
    return _about_new_task(task, operation)


def _about_new_task(task: SeenTask, operation: str | None) -> tuple[str, str]:
    if task.reason_code:
        return _("Needs help: %(title)s"), _("The request has stopped at “%(step)s”.")
    if task.record.lender:
        return _("Advice wanted: %(title)s"), _("%(by)s asks for your advice on “%(step)s”.")
    if operation == Operation.RETURN:
        return _("Sent back: %(title)s"), _("%(by)s sent this request back to you.")
    if task.node.type is ActivityType.START:
        return _("Sent back: %(title)s"), _("Your request has come back to you for changes.")
    approves = task.human_mode is HumanMode.APPROVAL
    subject = _("To approve: %(title)s") if approves else _("To do: %(title)s")
    if operation == Operation.DELEGATE_H2H:
        return subject, _("%(by)s handed “%(step)s” to you.")
    return subject, _("“%(step)s” is waiting for you.")


def _about_request(kind: News, operation: str | None) -> tuple[str, str]:
    if kind is News.RESULT:
        return _("%(result)s: %(title)s"), _("Your request has ended: %(result)s.")
    if kind is News.COMMENT:
        return _("New comment: %(title)s"), _("%(by)s commented on this request.")
    if operation == Operation.COPY:
        return _("For your information: %(title)s"), _("%(by)s copied you in on this request.")
    return _("For your information: %(title)s"), _("You were copied in on this request.")


def _facts(instance: SeenInstance, task: SeenTask | None) -> list[str]:
    process, facts = wording.process_name(instance), key_facts(instance)
    if requester := instance.head.requester:
        names = {"process": process, "name": wording.person_name(instance, requester)}
        process = _("%(process)s, from %(name)s") % names
    if task and task.reason_code in wording.REASONS:
        facts.append(str(wording.REASONS[task.reason_code]))
    if task and task.record.due_at:
        due = timezone.localtime(task.record.due_at)
        when = {"time": formats.date_format(due, "DATETIME_FORMAT"), "zone": due.tzname()}
        facts.append(_("Due %(time)s (%(zone)s)") % when)
    return [process, *facts]


def _holder_name(task: SeenTask) -> str:
    late = holding.holders(task.instance.caller.directory, task.record)
    return ", ".join(person.name for person in late[: wording.MOST_NAMES])


def _standing_in(task: SeenTask) -> str:
    reader = task.instance.caller.person
    absent = holding.acting_for(task.instance.run, task.record, reader)
    if absent is None or absent is reader:
        return ""
    return _("You get this because you stand in for %(name)s.") % {"name": absent.name}
