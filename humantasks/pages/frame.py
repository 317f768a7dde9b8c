"""What all pages share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers

from bpm.kernel.errors import NotFound
from bpm.tenants.access import CallerRequest
from humantasks import inbox

MAX_DIGITS = 7


def show(
    request: CallerRequest,
    template: str,
    context: Mapping[str, object],
    *,
    update: str = "",
    status: int = 200,
) -> HttpResponse:
    """`update` holds the parts that an open page redraws when it hears of a change."""
    if update and getattr(request, "htmx", False):
        template = update
    count = cache(lambda: inbox.to_do(request.caller).count())
    response = render(request, template, {"inbox_count": count, **context}, status=status)
    add_never_cache_headers(response)
    return response


def whole_number(text: str | None) -> int | None:
    return int(text) if text and text.isdecimal() and len(text) <= MAX_DIGITS else None


@contextmanager
def or_404() -> Iterator[None]:
    try:
        yield
    except NotFound as refusal:
        raise Http404(str(refusal)) from refusal
