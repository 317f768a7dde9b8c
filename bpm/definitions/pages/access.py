"""Retiring a process, and choosing who may start it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.admin.widgets import FilteredSelectMultiple
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods, require_POST

from bpm.definitions import availability
from bpm.definitions.models import Process
from bpm.definitions.pages.frame import back_to, reporting, show
from bpm.tenants.access import CallerRequest
from bpm.tenants.models import Department, Membership, Role


class StartersForm(forms.Form):
    who = forms.ChoiceField(
        choices={"all": gettext_lazy("Everyone"), "some": gettext_lazy("Only those chosen below")},
        widget=forms.RadioSelect,
    )

    def __init__(self, process: Process, data: Any) -> None:
        super().__init__(data)
        self.initial["who"] = "some" if process.starters.exists() else "all"
        boxes, picker = forms.CheckboxSelectMultiple, FilteredSelectMultiple(_("people"), False)
        kinds: list[tuple[str, str, str, Any, Any]] = [
            ("roles", _("Roles"), "role", Role, boxes),
            ("departments", _("Departments"), "department", Department, boxes),
            ("people", _("People"), "person", Membership, picker),
        ]
        for name, label, column, model, widget in kinds:
            self.fields[name] = forms.ModelMultipleChoiceField(
                model.objects.all(), label=label, required=False, widget=widget
            )
            chosen = process.starters.exclude(**{column: None})
            self.initial[name] = list(chosen.values_list(column, flat=True))

    def clean(self) -> None:
        if self.cleaned_data.get("who") == "some" and not any(self.chosen().values()):
            raise forms.ValidationError(_("Choose at least one role, department or person."))

    def chosen(self) -> dict[str, Any]:
        return {name: rows for name, rows in self.cleaned_data.items() if name != "who"}


@require_http_methods(["GET", "HEAD", "POST"])
def starters(request: CallerRequest, pk: int) -> HttpResponse:
    process = get_object_or_404(Process, pk=pk)
    form = StartersForm(process, request.POST or None)
    if form.is_valid():
        chosen = form.chosen() if form.cleaned_data["who"] == "some" else {}
        availability.set_starters(request.caller, process, **chosen)
        messages.success(request, _("Saved. It applies to new requests from now on."))
        return back_to(process)
    return show(request, "starters", _("Who may start it"), process=process, form=form)


@require_http_methods(["GET", "HEAD", "POST"])
def retire(request: CallerRequest, pk: int) -> HttpResponse:
    process = get_object_or_404(Process, pk=pk)
    if request.method == "POST":
        with reporting(request, _("“%s” was left as it is.") % process):
            availability.set_retired(request.caller, process, retired=True)
            messages.success(request, _("“%s” is retired.") % process)
        return back_to(process)
    return show(
        request,
        "retire",
        _("Retire “%s”?") % process,
        process=process,
        callers=availability.callers_of(process),
        running=sum(availability.Usage.running(process.process_def_id).values()),
    )


@require_POST
def reinstate(request: CallerRequest, pk: int) -> HttpResponse:
    process = get_object_or_404(Process, pk=pk)
    availability.set_retired(request.caller, process, retired=False)
    messages.success(request, _("“%s” takes new requests again.") % process)
    return back_to(process)
