from django.urls import path

from humantasks.console.watching import for_member

urlpatterns = [
    path("requests/<str:instance_id>/diagram", for_member, name="request-diagram"),
    path("requests/<str:instance_id>/diagram/<slug:tab>", for_member, name="request-diagram"),
]
