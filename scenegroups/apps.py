from django.apps import AppConfig


class SceneGroupsConfig(AppConfig):
    name = "scenegroups"

    def ready(self) -> None:
        from bpm.runtime.jobs.running import handlers
        from scenegroups import jobs

        handlers.update(jobs.HANDLERS)
