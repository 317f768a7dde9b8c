"""One request: its facts, who has it, what the viewer can do, and what has happened."""

from http import HTTPStatus

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from bpm.kernel.errors import Conflict, Forbidden, Invalid, Refusal
from bpm.kernel.vocabulary import ENDED
from bpm.tenants.access import CallerRequest, member_required
from humantasks import services, wording
from humantasks.forms.operations import OperationForm
from humantasks.forms.variables import explain
from humantasks.pages.bar import Bar, form_kind
from humantasks.pages.facts import facts
from humantasks.pages.frame import or_404, show, whole_number
from humantasks.pages.timeline import timeline
from humantasks.seen import SeenInstance

_STATUSES: dict[type[Refusal], HTTPStatus] = {
    Conflict: HTTPStatus.CONFLICT,
    Forbidden: HTTPStatus.FORBIDDEN,
    Invalid: HTTPStatus.UNPROCESSABLE_ENTITY,
}


@require_http_methods(["GET", "HEAD", "POST"])
@member_required
def request_page(request: CallerRequest, instance_id: str) -> HttpResponse:
    with or_404():
        instance = services.get_instance(request.caller, instance_id)
        if request.method != "POST":
            return _show(request, instance)
        try:
            return _operate(request, instance)
        except (Conflict, Forbidden, Invalid) as refusal:
            current = services.get_instance(request.caller, instance_id)
            notice = {"refusal": explain(refusal), "unsent": request.POST.get("comment", "")}
            return _show(request, current, None, _STATUSES[type(refusal)], **notice)


def _operate(request: CallerRequest, instance: SeenInstance) -> HttpResponse:
    number = whole_number(request.POST.get("task"))
    task = instance.task(number) if number else None
    kind = form_kind(instance, task, request.POST.get("operation", ""))
    form = kind(instance, task, request.POST)
    if form.is_valid():
        try:
            if task:
                services.operate_on_task(request.caller, task.id, form.act())
            else:
                services.operate_on_instance(request.caller, instance.id, form.act())
        except Invalid as refusal:
            form.refuse(refusal)
        else:
            return redirect("request", instance.id)
    return _show(request, instance, form, HTTPStatus.UNPROCESSABLE_ENTITY)


def _show(
    request: CallerRequest,
    instance: SeenInstance,
    refused: OperationForm | None = None,
    status: int = HTTPStatus.OK,
    **notice: str,
) -> HttpResponse:
    head = instance.head
    socket = f"/ws/instances/{instance.id}?after={head.last_event}"
    context = {
        "section": "requests" if head.requester == request.caller.username else "inbox",
        "instance": instance,
        "url": reverse("request", args=[instance.id]),
        "socket": None if instance.status in ENDED else socket,
        "process_name": wording.process_name(instance),
        "requester": wording.person_name(instance, head.requester),
        "status": wording.status_of(instance),
        "facts": facts(instance),
        "bar": Bar(instance, refused),
        "timeline": timeline(instance),
        **notice,
    }
    update = "pages/request_update.html"
    return show(request, "pages/request.html", context, update=update, status=status)
