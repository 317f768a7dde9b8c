from django.apps import AppConfig


class StudioConfig(AppConfig):
    name = "scenegroups.studio"

    def ready(self) -> None:
        from scenegroups.studio.skills import (  # noqa: F401
            diagnosing,
            dispatching,
            drafting,
            knowledge,
            shaping,
        )
