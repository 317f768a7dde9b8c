from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from bpm.tenants.access import CallerRequest, member_required, move_session


@require_safe
@member_required
def follow_link(request: CallerRequest, slug: str, instance_id: UUID) -> HttpResponse:
    """Enter the request's tenant and show its page. Mail scanners open links: it does no more."""
    if slug != request.tenant.slug:
        if not (tenant := next((t for t in request.other_tenants if t.slug == slug), None)):
            raise Http404
        move_session(request, tenant)
    return redirect("request", instance_id)
