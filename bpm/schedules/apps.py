from django.apps import AppConfig


class SchedulesConfig(AppConfig):
    name = "bpm.schedules"
