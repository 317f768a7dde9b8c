from django.urls import include, path

from humantasks.pages import approving, lists, request, starting

urlpatterns = [
    *(path(one.route, lists.list_page, {"listing": one}, one.name) for one in lists.LISTINGS),
    path("inbox-count", lists.inbox_count, name="inbox-count"),
    path("approve", approving.approve, name="approve"),
    path("new", starting.processes, name="processes"),
    path("new/<path:process_def_id>", starting.new_request, name="new-request"),
    path("requests/<str:instance_id>", request.request_page, name="request"),
    path("", include("humantasks.console.urls")),
]
