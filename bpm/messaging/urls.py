from django.urls import path

from bpm.messaging.api import EventsView

urlpatterns = [path("events", EventsView.as_view())]
