"""Where a draft comes from: nothing, a template, another process or a file. And files out."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods, require_safe

from bpm.definitions import exchange, library, publishing
from bpm.definitions.forms import ImportForm
from bpm.definitions.models import Process
from bpm.definitions.pages.frame import back_to, found, reporting, show
from bpm.definitions.references import roles_named
from bpm.kernel.values import Json
from bpm.tenants.access import CallerRequest

BLANK = "blank"


class NewProcessForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=200)
    source = forms.ChoiceField(initial=BLANK)
    create_roles = forms.BooleanField(
        label=gettext_lazy("Create the roles that it needs"), required=False, initial=True
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.templates = {f"template-{name}": library.read(name) for name in library.names()}
        self.processes = {f"process-{process.pk}": process for process in Process.objects.all()}
        source: Any = self.fields["source"]
        source.choices = [(key, key) for key in (BLANK, *self.templates, *self.processes)]

    def original(self) -> Process | None:
        return self.processes.get(self.cleaned_data["source"])

    def document(self) -> Json:
        if process := self.original():
            return exchange.document_of(process, exchange.newest(process))
        return self.templates.get(self.cleaned_data["source"]) or {
            "activities": [
                {"activityId": "start", "activityType": "START", "name": _("Start")},
                {"activityId": "end", "activityType": "END", "name": _("End")},
            ],
            "transitions": [{"sourceId": "start", "targetId": "end"}],
        }


@require_http_methods(["GET", "HEAD", "POST"])
def new(request: CallerRequest) -> HttpResponse:
    caller = request.caller
    form = NewProcessForm(request.POST or None, initial=request.GET.dict())
    if form.is_valid():
        with reporting(request, _("The process was not created.")), transaction.atomic():
            document, name = form.document(), form.cleaned_data["name"]
            process = exchange.copy_as_draft(caller, document, name, starters_of=form.original())
            wanted = form.cleaned_data["create_roles"]
            if roles := wanted and exchange.create_missing_roles(caller, document):
                told = _("New roles, which nobody has yet: %s.")
                messages.warning(request, told % ", ".join(roles))
            return redirect("admin:designer", process.pk)
    templates = [
        (key, document, sorted(roles_named(document) - caller.directory.roles.keys()))
        for key, document in form.templates.items()
    ]
    return show(request, "new", _("New process"), form=form, templates=templates)


@require_http_methods(["GET", "HEAD", "POST"])
def import_file(request: CallerRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        document, overwrite = form.cleaned_data["file"], form.cleaned_data["overwrite"]
        with reporting(request, _("The file was not imported.")):
            process = publishing.import_draft(request.caller, document, overwrite=overwrite)
            messages.success(request, _("The file is now the draft. Publish it when ready."))
            return back_to(process)
    return show(request, "import", _("Import a process"), form=form)


@require_safe
def export(request: CallerRequest, pk: int, version: str, file_format: str) -> HttpResponse:
    if file_format not in exchange.FORMATS:
        raise Http404
    with found():
        return exchange.download(get_object_or_404(Process, pk=pk), version, file_format)
