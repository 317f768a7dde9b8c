from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, cast

from django.contrib import admin, messages
from django.db.models import Max, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from bpm.definitions import inlines, publishing
from bpm.definitions.drafts import PARTS
from bpm.definitions.forms import ImportForm, ProcessForm, explain
from bpm.definitions.models import Process, Version
from bpm.definitions.writing import write_yaml
from bpm.kernel.errors import Conflict, Invalid
from bpm.kernel.values import loads
from bpm.tenants.access import CallerRequest
from bpm.tenants.admin_site import TenantAdmin, site
from bpm.tenants.directory import Caller


def _caller(request: HttpRequest) -> Caller:
    return cast("CallerRequest", request).caller


@admin.register(Process, site=site)
class ProcessAdmin(TenantAdmin[Process]):
    form = ProcessForm
    formfield_overrides = inlines.TEXT_AREAS
    inlines = [
        inlines.ActivityInline,
        inlines.TransitionInline,
        inlines.SwimLaneInline,
        inlines.GuardConfigInline,
    ]
    fieldsets = [
        (
            None,
            {"fields": ["process_def_id", "name", "description", "title", "variables", "opened"]},
        ),
        (
            _("Classification"),
            {
                "fields": ["classification", "work_mode", "round_type", "llm"],
                "classes": ["collapse"],
            },
        ),
    ]
    list_display = ["process_def_id", "name", "current_version", "draft"]
    search_fields = ["process_def_id", "name"]
    actions = ["publish", "discard_changes"]

    class Media:
        css = {"all": ["definitions/admin.css"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Process]:
        processes = super().get_queryset(request).annotate(current=Max("versions__number"))
        return processes.prefetch_related(*PARTS).order_by("process_def_id")

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        if request.method == "POST":
            publishing.lock_drafts(_caller(request))
        return super().get_object(request, object_id, from_field)

    def get_readonly_fields(self, request: HttpRequest, obj: Process | None = None) -> list[str]:
        return ["process_def_id"] if obj and obj.published_fingerprint else []

    def has_delete_permission(self, request: HttpRequest, obj: Process | None = None) -> bool:
        is_published = obj and obj.published_fingerprint
        return not is_published and super().has_delete_permission(request, obj)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.import_view)
        return [path("import/", view, name="definitions_process_import"), *super().get_urls()]

    @admin.display(description=_("current version"), ordering="current")
    def current_version(self, process: Any) -> str:
        if not process.current:
            return gettext("Not published")
        versions = reverse("admin:definitions_version_changelist", query={"process": process.pk})
        return format_html('<a href="{}">{}</a>', versions, process.current)

    @admin.display(description=_("draft"))
    def draft(self, process: Any) -> str:
        if not publishing.has_unpublished_changes(process):
            return gettext("Same as published")
        if process.current and process.based_on < process.current:
            return gettext("Has unpublished changes, and lacks those of version %d") % int(
                process.current
            )
        return gettext("Has unpublished changes")

    @admin.action(description=_("Publish selected drafts"), permissions=["change"])
    def publish(self, request: HttpRequest, processes: Iterable[Process]) -> None:
        for process in processes:
            with _reporting(request, _("“%s” is saved, but was not published.") % process):
                warn = partial(messages.warning, request)
                version = publishing.publish_draft(_caller(request), process, warn)
                done = _("“%(process)s” is published as version %(number)d.")
                messages.success(request, done % {"process": process, "number": version.number})

    @admin.action(description=_("Discard unpublished changes"), permissions=["change"])
    def discard_changes(self, request: HttpRequest, processes: Iterable[Process]) -> None:
        for process in processes:
            with _reporting(request, _("“%s” was left as it is.") % process):
                publishing.discard_changes(_caller(request), process)
                messages.success(request, _("“%s” is back at its current version.") % process)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if process := context["original"]:
            context["draft_state"] = self.draft(process)
            context["current_version"] = self.current_version(process)
        context["show_save_and_add_another"] = False
        return super().render_change_form(request, context, *args, **kwargs)

    def response_add(self, request: HttpRequest, obj: Process, *args: Any, **kwargs: Any) -> Any:
        return self._after_publish(request, obj) or super().response_add(request, obj)

    def response_change(self, request: HttpRequest, obj: Process) -> HttpResponse:
        return self._after_publish(request, obj) or super().response_change(request, obj)

    def _after_publish(self, request: HttpRequest, process: Process) -> HttpResponse | None:
        if "_publish" not in request.POST:
            return None
        self.publish(request, [process])
        return redirect("admin:definitions_process_change", process.pk)

    def import_view(self, request: HttpRequest) -> HttpResponse:
        form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
        if form.is_valid():
            document, overwrite = form.cleaned_data["file"], form.cleaned_data["overwrite"]
            with _reporting(request, gettext("The file was not imported.")):
                process = publishing.import_draft(_caller(request), document, overwrite=overwrite)
                messages.success(request, _("The file is now the draft. Publish it when ready."))
                return redirect("admin:definitions_process_change", process.pk)
        context = {"title": _("Import a process"), "opts": self.opts, "form": form}
        context |= self.admin_site.each_context(request)
        return TemplateResponse(request, "admin/definitions/process/import.html", context)


@contextmanager
def _reporting(request: HttpRequest, outcome: str) -> Iterator[None]:
    """Show a refusal on the next page, with every fault on a line of its own."""
    try:
        yield
    except (Invalid, Conflict) as refusal:
        faults = format_html_join("", '<span class="fault">{}</span>', zip(explain(refusal)))
        messages.error(request, format_html("{} {}", outcome, faults))


@admin.register(Version, site=site)
class VersionAdmin(TenantAdmin[Version]):
    list_display = ["__str__", "published_by", "published_at"]
    list_select_related = ["process"]
    search_fields = ["process__process_def_id", "process__name"]
    ordering = ["-published_at"]
    fields = ["process", "number", "published_by", "published_at", "definition"]

    class Media:
        css = {"all": ["definitions/admin.css"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Version]:
        return super().get_queryset(request).defer("document", "expanded")

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission

    @admin.display(description=_("definition"))
    def definition(self, version: Version) -> str:
        return format_html('<pre class="yaml">{}</pre>', write_yaml(loads(version.document)))
