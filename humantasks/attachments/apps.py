from datetime import timedelta

from django.apps import AppConfig


class AttachmentsConfig(AppConfig):
    name = "humantasks.attachments"

    def ready(self) -> None:
        from bpm.runtime import writer
        from bpm.runtime.jobs import duties
        from humantasks.attachments import services

        writer.before_commit.append(services.enclose)
        duties.register(services.sweep, every=timedelta(hours=1))
