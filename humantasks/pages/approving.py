"""The two steps of a batch approval: what would be approved, and then what was."""

from dataclasses import dataclass
from http import HTTPStatus

from django import forms
from django.http import HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods

from bpm.kernel.errors import NotFound, Refusal
from bpm.tenants.access import CallerRequest, member_required
from bpm.tenants.directory import Caller
from bpm.tenants.refusals import explain
from humantasks import services
from humantasks.forms.fields import LongText
from humantasks.pages import batch
from humantasks.pages.frame import show
from humantasks.pages.lists import PAGE_SIZE
from humantasks.pages.rows import Row
from humantasks.rules.acts import MAX_COMMENT_LENGTH


class CommentForm(forms.Form):
    comment = LongText(
        label=_("Comment on each"),
        required=False,
        max_length=MAX_COMMENT_LENGTH,
        widget=forms.Textarea(attrs={"rows": 2}),
    )


@dataclass(slots=True)
class Item:
    ticket: str
    row: Row | None = None
    refusal: str = ""


@require_http_methods(["GET", "HEAD", "POST"])
@member_required
def approve(request: CallerRequest) -> HttpResponse:
    """A GET only asks."""
    sent = request.method == "POST"
    tickets = list(dict.fromkeys((request.POST if sent else request.GET).getlist("item")))
    form = CommentForm(request.POST if sent else None)
    fits = 0 < len(tickets) <= PAGE_SIZE
    comment = form.cleaned_data["comment"] if form.is_valid() else None
    items = [_item(request.caller, ticket, comment) for ticket in tickets] if fits else []
    context = {
        "section": "inbox",
        "form": form,
        "most": PAGE_SIZE,
        "finished": comment is not None,
        "accepted": [item for item in items if not item.refusal],
        "refused": [item for item in items if item.refusal],
    }
    status = HTTPStatus.OK if fits and not form.errors else HTTPStatus.UNPROCESSABLE_ENTITY
    return show(request, "pages/approve.html", context, status=status)


def _item(caller: Caller, ticket: str, comment: str | None) -> Item:
    """With no `comment`, not even an empty one, it is only checked."""
    item = Item(ticket)
    try:
        task = services.get_task(caller, batch.task_id(ticket))
        item.row = Row(task.id, task.instance, task.record.opened_at)
        if comment is None:
            batch.check(task, ticket)
        else:
            batch.approve(task, ticket, comment)
    except NotFound:
        item.refusal = gettext("One that you selected is no longer in your inbox.")
    except Refusal as refusal:
        item.refusal = explain(refusal)
    return item
