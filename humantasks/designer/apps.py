from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class DesignerConfig(AppConfig):
    name = "humantasks.designer"
    verbose_name = _("Designer")

    def ready(self) -> None:
        from bpm.definitions import publishing
        from bpm.definitions.pages import overview
        from humantasks.designer import automatic_kinds, human_kinds, kinds, routing_kinds
        from humantasks.designer.faults import in_plain_words
        from humantasks.designer.picture import worded

        publishing.draft_checks.append(in_plain_words)
        overview.wordings.append(worded)
        for kind in (*human_kinds.KINDS, *routing_kinds.KINDS, *automatic_kinds.KINDS):
            kinds.register(kind)
