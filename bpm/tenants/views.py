from django.conf import settings
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from bpm.tenants.access import CallerRequest, member_required, move_session


@require_POST
@member_required
def switch_tenant(request: CallerRequest) -> HttpResponse:
    """The field `tenant` holds the slug."""
    for tenant in (request.tenant, *request.other_tenants):
        if tenant.slug == request.POST.get("tenant"):
            move_session(request, tenant)
            return redirect(settings.LOGIN_REDIRECT_URL)
    raise Http404
