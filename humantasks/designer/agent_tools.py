"""The list of an agent's tools."""

from functools import partial

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from bpm.agents.specs import spelled_out
from bpm.kernel.document import ToolSpec
from bpm.kernel.values import Json
from humantasks.designer import offers
from humantasks.designer.controls import Control, Either, Option, Scene, Value
from humantasks.designer.inputs import Lines, Paragraph, Pick, Tick
from humantasks.designer.lenses import Rows, entries

_METHODS = [(name, name) for name in ("POST", "PUT", "PATCH", "DELETE")]
_APPROVAL = Tick("needsApproval", _("A person approves each use"))
_FILE_TOOLS = [
    ("files", _("All of these")),
    ("readFile", _("Read a file")),
    ("searchFile", _("Search the files")),
    ("createFile", _("Create a file")),
    ("editFile", _("Change a file")),
    ("deleteFile", _("Delete a file")),
]
_ASKING = [
    Option("ask", _("Ask a person a question"), fixed={"builtin": "askHuman"}),
    Option("confirm", _("Ask a person for a yes or a no"), fixed={"builtin": "humanConfirm"}),
]


class _Arguments(Lines):
    """Those that stay keep their rules. A new one is a text."""

    def shown(self, stored: Json) -> Json:
        return list(stored) if isinstance(stored, dict) else []

    def store(self, scene: Scene, typed: Json) -> Json:
        known = entries(scene, self.path)
        return {name: known.get(name, {"type": "string"}) for name in super().store(scene, typed)}


_HTTP: list[Control] = [
    Pick("connection", _("Connection"), needed=True, among=offers.connections),
    Value("name", _("Name of the tool"), _("Such as find_order."), needed=True),
    Paragraph("description", _("What it is for")),
    Pick("method", _("Method"), among=_METHODS, blank=_("The usual (GET)"), usual="get"),
    Value("path", _("Path"), _("The agent fills in each blank: /orders/{number}")),
    _Arguments("parameters.properties", _("Other values that it may send"), _("One on each line.")),
]
_MCP: list[Control] = [
    Pick("mcp", _("Connection to the server"), needed=True, among=offers.connections),
    Lines("only", _("Only these of its tools"), _("One on each line. With none, it gets all.")),
]


def _control(number: int, row: Json, *, may_wait: bool) -> Control:
    approval = [_APPROVAL] if may_wait else []
    base = Pick("knowledge", _("Knowledge base"), needed=True, among=offers.knowledge_bases)
    skill = Pick("skill", _("Skill"), needed=True, among=offers.skills)
    files = Pick("builtin", _("What it may do with them"), needed=True, among=_FILE_TOOLS)
    options = [
        Option("none", _("Remove it") if row else "—"),
        Option("knowledge", _("Search a knowledge base"), [base, *approval]),
        Option("skill", _("Run a skill"), [skill, *approval]),
        Option("http", _("Call a service"), [*_HTTP, *approval]),
        Option("mcp", _("Use the tools of an MCP server"), [*_MCP, *approval]),
        *(_ASKING if may_wait else ()),
        Option("files", _("Work with the request's files"), [files, *approval]),
    ]
    label = gettext("Tool %(n)d") % {"n": number} if row else gettext("Add a tool")
    return Either("kind", label, options, "" if row else _("Save to add another."))


def _spelled_out(entry: Json) -> Json:
    """A bare name becomes the builtin or the skill that it stands for."""
    entry = dict(entry) if isinstance(entry, dict) else {"name": str(entry)}
    if entry.keys().isdisjoint(ToolSpec.SOURCES) and (name := str(entry.pop("name", ""))):
        entry[
            "builtin" if spelled_out(ToolSpec.model_construct(name=name)).builtin else "skill"
        ] = name
    return entry


def tools(path: str, *, may_wait: bool) -> Rows:
    """One that drafts a person's task may not wait for a person."""

    def read(scene: Scene) -> list[Json]:
        stored = scene.get(path)
        return [_spelled_out(entry) for entry in stored] if isinstance(stored, list) else []

    def store(scene: Scene, rows: list[Json]) -> None:
        scene.put(path, [row for row in rows if row.keys() & {*ToolSpec.SOURCES}] or None)

    return Rows("tool", read, partial(_control, may_wait=may_wait), store)
