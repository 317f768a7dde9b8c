from django.urls import path

from humantasks.attachments import views as attachments
from humantasks.drafts.views import draft
from humantasks.forms.people import suggestions

_FILE = "<str:instance_id>/attachments/<str:attachment_id>"

urlpatterns = [
    path("api/v1/attachments", attachments.UploadView.as_view(), name="upload"),
    path(f"api/v1/instances/{_FILE}", attachments.DownloadView.as_view()),
    path(f"requests/{_FILE}", attachments.download, name="attachment"),
    path("drafts/<str:kind>/<path:name>", draft, name="draft"),
    path("colleagues", suggestions, name="colleagues"),
]
