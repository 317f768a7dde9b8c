from collections.abc import Callable

from django.http import HttpResponse
from django.urls import path

from bpm.definitions.pages import access, history, overview, sources
from bpm.tenants.admin_site import site

_PAGES: list[tuple[str, Callable[..., HttpResponse], str]] = [
    ("new/", sources.new, "new"),
    ("import/", sources.import_file, "import"),
    ("<int:pk>/", overview.overview, "overview"),
    ("<int:pk>/publish/", overview.publish, "publish"),
    ("<int:pk>/discard/", overview.discard, "discard"),
    ("<int:pk>/create-roles/", overview.create_roles, "create_roles"),
    ("<int:pk>/compare/", history.compare, "compare"),
    ("<int:pk>/roll-back/<int:number>/", history.roll_back, "roll_back"),
    ("<int:pk>/starters/", access.starters, "starters"),
    ("<int:pk>/retire/", access.retire, "retire"),
    ("<int:pk>/reinstate/", access.reinstate, "reinstate"),
    ("<int:pk>/export/<slug:version>.<slug:file_format>", sources.export, "export"),
]

urlpatterns = [
    path(route, site.admin_view(view), name=f"definitions_process_{name}")
    for route, view, name in _PAGES
]
