from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class DefinitionsConfig(AppConfig):
    name = "bpm.definitions"
    verbose_name = _("Definitions")

    def ready(self) -> None:
        from bpm.definitions.availability import processes_where
        from bpm.executors.admin import NamedByProcesses

        NamedByProcesses.processes_where = processes_where
