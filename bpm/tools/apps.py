from django.apps import AppConfig


class ToolsConfig(AppConfig):
    name = "bpm.tools"

    def ready(self) -> None:
        from bpm.tools.base import toolboxes
        from bpm.tools.files import Files
        from bpm.tools.knowledge import Knowledge
        from bpm.tools.mcp.toolbox import McpServers
        from bpm.tools.services import Services
        from bpm.tools.skills import Skills

        toolboxes.extend([Skills(), Services(), McpServers(), Knowledge(), Files()])
