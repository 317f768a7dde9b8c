from datetime import timedelta

from django.apps import AppConfig


class DraftsConfig(AppConfig):
    name = "humantasks.drafts"

    def ready(self) -> None:
        from bpm.runtime.jobs import duties
        from humantasks.drafts import services

        duties.register(services.purge_expired, every=timedelta(hours=1))
