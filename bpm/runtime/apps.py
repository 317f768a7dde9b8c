from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class RuntimeConfig(AppConfig):
    name = "bpm.runtime"
    verbose_name = _("Requests")

    def ready(self) -> None:
        from bpm.runtime import writer
        from bpm.runtime.jobs import doorbell, handlers, running
        from bpm.runtime.push.doorbell import Doorbell

        running.handlers.update(handlers.HANDLERS)
        writer.after_commit.append(doorbell.ring)
        writer.after_commit.append(Doorbell())
