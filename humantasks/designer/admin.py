from typing import Any, cast

from django import forms
from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _

from bpm.tenants.access import CallerRequest
from bpm.tenants.admin_site import TenantAdmin, site
from humantasks.designer import saving
from humantasks.designer.models import Design


class NameForm(forms.Form):
    name = forms.CharField(
        label=_("Name"), max_length=200, help_text=_("Such as Purchase approval")
    )


@admin.register(Design, site=site)
class DesignAdmin(TenantAdmin[Design]):
    list_display = ["__str__", "description"]
    search_fields = ["name"]
    ordering = ["name"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        from humantasks.designer.views import designer

        view = self.admin_site.admin_view(cast("Any", designer))
        return [path("<int:pk>/", view, name="designer"), *super().get_urls()]

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form = NameForm(request.POST if request.method == "POST" else None)
        if form.is_valid():
            caller = cast("CallerRequest", request).caller
            return redirect("admin:designer", saving.create(caller, form.cleaned_data["name"]).pk)
        return render(request, "designer/new.html", {"form": form})

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        if not (process := self.get_object(request, object_id)):
            raise Http404
        return redirect("admin:designer", process.pk)
