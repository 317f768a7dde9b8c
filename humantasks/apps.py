from django.apps import AppConfig


class HumanTasksConfig(AppConfig):
    name = "humantasks"

    def ready(self) -> None:
        from bpm.runtime.host import DatabaseHost
        from humantasks.rules.hooks import RULES

        DatabaseHost.humans = RULES
