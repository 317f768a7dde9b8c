from django.apps import AppConfig


class ChatConfig(AppConfig):
    name = "scenegroups.chat"

    def ready(self) -> None:
        from humantasks import inbox
        from scenegroups.studio.catalogue import FLOWS

        inbox.unlisted.update(FLOWS)
