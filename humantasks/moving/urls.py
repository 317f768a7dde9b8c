from django.urls import path

from humantasks.moving.api import MigrationsView

urlpatterns = [path("migrations", MigrationsView.as_view(), name="migrations")]
