from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class DesignerConfig(AppConfig):
    name = "humantasks.designer"
    verbose_name = _("Designer")

    def ready(self) -> None:
        from humantasks.designer import (
            agent_kinds,
            automatic_kinds,
            human_kinds,
            kinds,
            routing_kinds,
        )

        for module in (human_kinds, routing_kinds, agent_kinds, automatic_kinds):
            for kind in module.KINDS:
                kinds.register(kind)
