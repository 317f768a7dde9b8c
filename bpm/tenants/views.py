from django.conf import settings
from django.http import Http404, HttpResponse
from django.middleware.csrf import rotate_token
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from bpm.tenants.access import TENANT_KEY, CallerRequest, member_required


@require_POST
@member_required
def switch_tenant(request: CallerRequest) -> HttpResponse:
    """The field `tenant` holds the slug."""
    for tenant in (request.tenant, *request.other_tenants):
        if tenant.slug == request.POST.get("tenant"):
            request.session[TENANT_KEY] = tenant.pk
            rotate_token(request)  # A form still open in another tab must not land in this tenant.
            return redirect(settings.LOGIN_REDIRECT_URL)
    raise Http404
