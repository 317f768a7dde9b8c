from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class MovingConfig(AppConfig):
    name = "humantasks.moving"
    verbose_name = _("Moves between versions")

    def ready(self) -> None:
        from bpm.runtime.jobs.running import Handler, handlers
        from humantasks.moving import jobs

        handlers[jobs.KIND] = Handler(jobs.go_on, jobs.skip_next)
