from django.urls import path

from bpm.definitions.api import DefinitionsView, ExportView, ImportView

urlpatterns = [
    path("definitions", DefinitionsView.as_view(), name="definitions"),
    path("definitions/import", ImportView.as_view(), name="import-definition"),
    path(
        "definitions/<path:process_def_id>/export", ExportView.as_view(), name="export-definition"
    ),
]
