from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class DesignerConfig(AppConfig):
    name = "humantasks.designer"
    verbose_name = _("Designer")

    def ready(self) -> None:
        from humantasks.designer import automatic_kinds, human_kinds, kinds, routing_kinds

        for kind in (*human_kinds.KINDS, *routing_kinds.KINDS, *automatic_kinds.KINDS):
            kinds.register(kind)
