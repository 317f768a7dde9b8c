from django.urls import URLPattern, URLResolver, include, path

from ooder.views import healthz

urlpatterns: list[URLPattern | URLResolver] = [
    path("healthz", healthz, name="healthz"),
    path("", include("bpm.tenants.urls")),
]
