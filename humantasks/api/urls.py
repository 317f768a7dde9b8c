from django.urls import path

from humantasks.api import calls, views

app_name = "api"
urlpatterns = [
    path("instances", views.InstancesView.as_view(), name="instances"),
    path("instances/<str:instance_id>", views.InstanceView.as_view(), name="instance"),
    path("instances/<str:instance_id>/operations", views.InstanceOperationsView.as_view()),
    path("instances/<str:instance_id>/activities", views.ActivitiesView.as_view()),
    path("instances/<str:instance_id>/events", views.EventsView.as_view(), name="events"),
    path("calls", calls.CallsView.as_view()),
    path("calls/<str:key>", calls.CallView.as_view()),
    path("tasks", views.TasksView.as_view(), name="tasks"),
    path("tasks/<str:task_id>", views.TaskView.as_view(), name="task"),
    path("tasks/<str:task_id>/operations", views.TaskOperationsView.as_view()),
]
