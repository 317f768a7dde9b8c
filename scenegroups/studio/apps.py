from django.apps import AppConfig


class StudioConfig(AppConfig):
    name = "scenegroups.studio"
