"""What these pages share."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.html import format_html, format_html_join

from bpm.definitions.forms import explain
from bpm.definitions.models import Process
from bpm.kernel.errors import Conflict, Invalid, NotFound
from bpm.tenants.admin_site import site


def show(request: HttpRequest, page: str, title: object, **context: object) -> HttpResponse:
    context |= site.each_context(request) | {"title": title, "opts": Process._meta}
    context["is_nav_sidebar_enabled"] = False  # Diagrams need the width.
    return TemplateResponse(request, f"admin/definitions/process/{page}.html", context)


def back_to(process: Process) -> HttpResponse:
    return redirect("admin:definitions_process_overview", process.pk)


@contextmanager
def reporting(request: HttpRequest, outcome: str) -> Iterator[None]:
    """Show a refusal on the next page, with every fault on a line of its own."""
    try:
        yield
    except (Invalid, Conflict) as refusal:
        faults = format_html_join("", '<span class="fault">{}</span>', zip(explain(refusal)))
        messages.error(request, format_html("{} {}", outcome, faults))


@contextmanager
def found() -> Iterator[None]:
    try:
        yield
    except NotFound as refusal:
        raise Http404(str(refusal)) from refusal
