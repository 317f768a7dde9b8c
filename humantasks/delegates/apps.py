from django.apps import AppConfig


class DelegatesConfig(AppConfig):
    name = "humantasks.delegates"

    def ready(self) -> None:
        from bpm.runtime.jobs import running
        from humantasks.delegates import jobs
        from humantasks.rules.delegation import JOB_KIND

        running.handlers[JOB_KIND] = jobs.HANDLER
