"""The designer's one page. A GET draws it; a POST presses a button and redirects to it."""

from copy import deepcopy
from functools import partial
from http import HTTPStatus

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBadRequest, HttpResponseRedirect
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_http_methods

from bpm.definitions.availability import Usage
from bpm.definitions.models import Process
from bpm.kernel.errors import NotFound, Refusal
from bpm.tenants.access import CallerRequest
from bpm.tenants.refusals import explain
from humantasks.designer import offers, picture, preview
from humantasks.designer.actions import ACTIONS, Press, Unsaved
from humantasks.designer.controls import PanelForm, Scene
from humantasks.designer.faults import Check
from humantasks.designer.panels import Selection, open_panel
from humantasks.designer.saving import Desk


@require_http_methods(["GET", "HEAD", "POST"])
def designer(request: CallerRequest, pk: int) -> HttpResponse:
    desk = Desk(request.caller, get_object_or_404(Process, pk=pk))
    selected = Selection.of(request.GET)
    if request.method != "POST":
        return _page(request, desk, selected)
    if not (action := ACTIONS.get(request.POST.get("action", ""))):
        return HttpResponseBadRequest()
    try:
        with desk.locked(request.POST.get("opened", "")) as desk:
            announce = partial(messages.success, request)
            selected = action(Press(desk, selected, request.POST, announce))
    except Unsaved as unsaved:
        return _page(request, desk, selected, unsaved.form)
    except Refusal as refusal:
        messages.error(request, explain(refusal))
    return HttpResponseRedirect(request.path + selected.url, status=HTTPStatus.SEE_OTHER)


def _page(
    request: CallerRequest, desk: Desk, selected: Selection, refused: PanelForm | None = None
) -> HttpResponse:
    caller, process, document = desk.caller, desk.process, deepcopy(desk.document)
    try:
        panel = open_panel(caller, document, selected)
    except NotFound:
        selected = Selection("form") if selected.is_of_form else Selection()
        panel = open_panel(caller, document, selected)
    check = Check(scene := Scene(caller, desk.document, desk.document))
    context = {
        "process": process,
        "opened": desk.draft.fingerprint,
        "is_changed": desk.draft.fingerprint != process.published_fingerprint,
        "can_undo": desk.can_restore(is_redo=False),
        "can_redo": desk.can_restore(is_redo=True),
        "selected": selected,
        "panel": panel,
        "panel_template": f"designer/panels/{selected.panel}.html",
        "form": refused or PanelForm(Scene(caller, document, panel.subject), panel.sections),
        "check": check,
        "own_problems": [each for each in check.problems if each.selection == selected],
    }
    if selected.panel == "overview":
        context["on_old_versions"] = _on_old_versions(process)
    if selected.is_of_form:
        step = selected.at if selected.panel == "form" else ""
        context |= {"fields": preview.listing(scene.form), "preview": preview.preview(scene, step)}
    else:
        context["diagram"] = picture.diagram(scene, check.notes, check.path)
        context["formula_names"] = offers.fields(scene) if selected.at else ()
    status = HTTPStatus.UNPROCESSABLE_ENTITY if refused else HTTPStatus.OK
    return render(request, "designer/page.html", context, status=status)


def _on_old_versions(process: Process) -> int:
    running = Usage.running(process.process_def_id)
    older = process.versions.order_by("-number").values_list("pk", flat=True)[1:]
    return sum(running.get(pk, 0) for pk in older)
