from django.urls import path

from scenegroups.api import GroupsView, RestartView, SnapshotsView

urlpatterns = [
    path("scene-groups", GroupsView.as_view(), name="scene-groups"),
    path("scene-runs/<str:run_id>/snapshots", SnapshotsView.as_view(), name="scene-snapshots"),
    path("scene-runs/<str:run_id>/restart", RestartView.as_view(), name="scene-restart"),
]
