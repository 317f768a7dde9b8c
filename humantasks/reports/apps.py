from django.apps import AppConfig


class ReportsConfig(AppConfig):
    name = "humantasks.reports"
