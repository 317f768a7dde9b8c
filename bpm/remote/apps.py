from django.apps import AppConfig


class RemoteConfig(AppConfig):
    name = "bpm.remote"
