from django.http import HttpResponse

from bpm.tenants.access import CallerRequest
from bpm.tenants.admin_site import site


def designer(request: CallerRequest, pk: int) -> HttpResponse:
    """Imported on first use, so that start-up does not pay for it."""
    from humantasks.designer import views

    return views.designer(request, pk)


site.add_page("designer/<int:pk>/", designer, name="designer")
