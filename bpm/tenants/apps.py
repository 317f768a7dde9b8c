from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class TenantsConfig(AppConfig):
    name = "bpm.tenants"
    verbose_name = _("Organisation")
