from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class DesignerConfig(AppConfig):
    name = "humantasks.designer"
    verbose_name = _("Designer")

    def ready(self) -> None:
        from bpm.definitions import publishing
        from humantasks.designer import automatic_kinds, faults, human_kinds, kinds, routing_kinds

        publishing.draft_checks.append(faults.in_plain_words)
        for kind in (*human_kinds.KINDS, *routing_kinds.KINDS, *automatic_kinds.KINDS):
            kinds.register(kind)
