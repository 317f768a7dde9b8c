"""What the admin's pages for watching share."""

from collections.abc import Mapping

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from bpm.tenants.admin_site import site


def show(
    request: HttpRequest,
    template: str,
    title: str,
    context: Mapping[str, object],
    status: int = 200,
) -> HttpResponse:
    whole = {**site.each_context(request), "title": title, **context}
    return render(request, template, whole, status=status)
