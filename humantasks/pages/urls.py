from django.urls import include, path

from humantasks.pages import approving, lists, request, starting
from humantasks.traces.views import download

urlpatterns = [
    *(path(one.route, lists.list_page, {"listing": one}, one.name) for one in lists.LISTINGS),
    path("inbox-count", lists.inbox_count, name="inbox-count"),
    path("approve", approving.approve, name="approve"),
    path("new", starting.processes, name="processes"),
    path("new/<path:process_def_id>", starting.new_request, name="new-request"),
    path("requests/<str:instance_id>", request.request_page, name="request"),
    path("requests/<str:instance_id>/agent-files/<int:file_id>", download, name="agent-file"),
    path("", include("humantasks.console.urls")),
]
