"""One line of a list."""

from datetime import datetime

from django.urls import reverse
from django.utils import formats, timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import get_language, gettext

from bpm.kernel.vocabulary import TaskStatus
from humantasks import wording
from humantasks.forms.specs import day_in_words
from humantasks.pages import batch
from humantasks.pages.facts import key_facts
from humantasks.rules import holding
from humantasks.seen import SeenInstance, SeenTask
from humantasks.templatetags.design import initials
from humantasks.wording import Label

# A list is the page that people open most, and a template is slow to draw so many values.
_ROW = (
    '<a class="row" id="row-{}" href="{}"><span class="avatar" aria-hidden="true">{}</span> '
    '<strong>{}</strong> <span class="about">{}</span> <span class="badges">{}</span> '
    '<time datetime="{}">{}</time></a>'
)
_BADGE = '<span class="badge tone-{}">{}</span>'
_TICK = (
    '<input type="checkbox" id="tick-{}" form="batch" name="item" value="{}" aria-label="{}: {}">'
)


class Row:
    ticket = ""
    """What its tick box sends, if it may be approved in a batch."""

    def __init__(self, key: str, instance: SeenInstance, at: datetime, *labels: Label) -> None:
        self.id, self.labels = key, labels
        self.url = reverse("request", args=[instance.id])
        self.title = instance.title
        self.requester = wording.person_name(instance, instance.head.requester)
        own = instance.head.requester == instance.caller.username
        origin = wording.process_name(instance) if own else self.requester
        self.about = " · ".join([origin, *key_facts(instance)])
        self.at, self.age = at.isoformat(), age(at)

    def link(self) -> SafeString:
        badges = format_html_join("", _BADGE, ((one.tone, one.text) for one in self.labels))
        texts = (initials(self.requester), self.title, self.about)
        return format_html(_ROW, self.id, self.url, *texts, badges, self.at, self.age)

    def tick_box(self) -> str:
        if not self.ticket:
            return ""
        return format_html(_TICK, self.id, self.ticket, gettext("Select"), self.title)


def to_do(task: SeenTask) -> Row:
    lent = task.status is TaskStatus.LENT
    step = Label(gettext("Waiting for the help you asked for")) if lent else wording.to_do(task)
    marks = filter(None, (_due(task), _whose(task)))
    row = Row(task.id, task.instance, task.record.opened_at, *marks, step)
    row.ticket = batch.ticket(task) if batch.may_join(task) else ""
    return row


def done(task: SeenTask) -> Row:
    record = task.record
    marks = [_standing_in(task, record.on_behalf_of)] if record.on_behalf_of else []
    at = record.closed_at or record.opened_at
    return Row(task.id, task.instance, at, *marks, wording.deed(task))


def copied(task: SeenTask) -> Row:
    return Row(task.id, task.instance, task.record.opened_at, wording.status_of(task.instance))


def requested(instance: SeenInstance) -> Row:
    return Row(instance.id, instance, instance.head.started_at, wording.status_of(instance))


def age(moment: datetime) -> str:
    minutes = int((timezone.now() - moment).total_seconds() // 60)
    if minutes < 1:
        return gettext("now")
    if minutes < 60:
        return gettext("%(n)d min") % {"n": minutes}
    if minutes < 24 * 60:
        return gettext("%(n)d h") % {"n": minutes // 60}
    return gettext("%(n)d d") % {"n": minutes // (24 * 60)}


def _due(task: SeenTask) -> Label | None:
    if not task.record.due_at:
        return None
    due, now = timezone.localtime(task.record.due_at), timezone.localtime()
    if due < now:
        return Label(gettext("Overdue"), "bad")
    if due.date() == now.date():
        return Label(gettext("Due today, %(time)s") % {"time": formats.time_format(due)}, "warn")
    style = "MONTH_DAY_FORMAT" if due.year == now.year else "DATE_FORMAT"
    day = day_in_words(due.date(), style, get_language())
    return Label(gettext("Due %(day)s") % {"day": day})


def _whose(task: SeenTask) -> Label | None:
    instance, record = task.instance, task.record
    owner = holding.acting_for(instance.run, record, instance.caller.person)
    if owner and owner.username != instance.caller.username:
        return _standing_in(task, owner.username)
    if record.given_by:
        name = wording.person_name(instance, record.given_by)
        return Label(gettext("From %(name)s") % {"name": name})
    return Label(gettext("Taken by you")) if record.claimant == instance.caller.username else None


def _standing_in(task: SeenTask, username: str) -> Label:
    return Label(gettext("For %(name)s") % {"name": wording.person_name(task.instance, username)})
