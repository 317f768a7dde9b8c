from django.apps import AppConfig


class LlmConfig(AppConfig):
    name = "bpm.llm"
