from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.views import defaults
from django.views.decorators.cache import never_cache

from bpm.rest.problems import problem
from bpm.tenants.models import Tenant


@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """Redis is not asked: without it work is late, but the site still serves."""
    try:
        Tenant.objects.exists()
    except DatabaseError:
        return HttpResponse("The database does not answer.\n", "text/plain", status=503)
    return HttpResponse("ok\n", "text/plain")


def server_error(request: HttpRequest) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return problem(500, "The server failed. The cause is in its log.")
    return defaults.server_error(request)
