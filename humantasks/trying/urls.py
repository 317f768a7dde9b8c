from django.urls import path

from humantasks.trying.api import SimulationsView

urlpatterns = [path("simulations", SimulationsView.as_view(), name="simulations")]
