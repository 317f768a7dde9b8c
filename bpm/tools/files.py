"""The tools with which an agent keeps text files in its own instance."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from bpm.executors.base import Attempt
from bpm.kernel.document import ToolSpec
from bpm.kernel.errors import WorkFailed
from bpm.kernel.values import Variables
from bpm.kernel.wording import quote
from bpm.tools import artifacts
from bpm.tools.base import (
    MAX_RESULT_CHARACTERS,
    Outcome,
    Tool,
    Toolbox,
    callable_name,
    object_schema,
)

ALL = "files"
MAX_MATCHES = 30
_AROUND_MATCH = 100
_TEXT = {"type": "string"}
_SOME_TEXT = {"type": "string", "minLength": 1}


class Files(Toolbox):
    def handles(self, spec: ToolSpec) -> bool:
        return spec.builtin == ALL or spec.builtin in _TOOLS

    def tools(self, spec: ToolSpec, tenant_id: int) -> list[Tool]:
        if spec.builtin == ALL:
            return [replace(tool) for tool in _TOOLS.values()]
        tool = _TOOLS[spec.builtin or ""]
        name = callable_name(spec.name or tool.name)
        return [replace(tool, name=name, description=spec.description or tool.description)]


def _create(arguments: Variables, attempt: Attempt) -> Outcome:
    def create(content: str | None) -> str:
        if content is not None:
            raise WorkFailed(f"{quote(arguments['name'])} exists. Edit it, or choose another name.")
        return str(arguments["content"])

    return _changed(arguments, attempt, create)


def _edit(arguments: Variables, attempt: Attempt) -> Outcome:
    def edit(content: str | None) -> str:
        content = _existing(content, arguments)
        old = arguments.get("oldText", content)
        if (count := content.count(old)) != 1:
            raise WorkFailed(f"`oldText` must occur exactly once, and occurs {count} times.")
        return content.replace(old, arguments["newText"])

    return _changed(arguments, attempt, edit)


def _delete(arguments: Variables, attempt: Attempt) -> Outcome:
    def delete(content: str | None) -> None:
        _existing(content, arguments)

    return _changed(arguments, attempt, delete)


def _read(arguments: Variables, attempt: Attempt) -> Outcome:
    file = artifacts.file_named(attempt.tenant_id, attempt.instance_id, arguments["name"])
    content = _existing(file.content if file else None, arguments)
    start = int(arguments.get("offset", 0))
    end = start + MAX_RESULT_CHARACTERS
    more = {"nextOffset": end} if end < len(content) else {}
    return Outcome({"content": content[start:end], **more})


def _search(arguments: Variables, attempt: Attempt) -> Outcome:
    files = artifacts.files_of(attempt.tenant_id, attempt.instance_id)
    if not arguments.get("text"):
        return Outcome({"files": list(files.values("name", "size"))})
    wanted = re.compile(re.escape(arguments["text"]), re.IGNORECASE)
    matches = (
        {"name": file.name, "line": number, "text": _excerpt(line, found.start())}
        for file in files
        for number, line in enumerate(file.content.splitlines(), 1)
        if (found := wanted.search(line))
    )
    first = list(islice(matches, MAX_MATCHES))
    return Outcome({"matches": first, "more": next(matches, None) is not None})


def _excerpt(line: str, position: int) -> str:
    return line[max(0, position - _AROUND_MATCH) : position + _AROUND_MATCH]


def _existing(content: str | None, arguments: Variables) -> str:
    if content is None:
        raise WorkFailed(f"There is no file {quote(arguments['name'])}.")
    return content


def _changed(
    arguments: Variables, attempt: Attempt, rewrite: Callable[[str | None], str | None]
) -> Outcome:
    done = artifacts.change(attempt, arguments["name"], rewrite)
    return Outcome(done, artifacts=[done])


_TOOLS = {
    name: Tool(name, "file", description, parameters, call, repeatable=True)
    for name, description, parameters, call in [
        (
            "createFile",
            "Create a text file that stays with this request.",
            object_schema({"name": _SOME_TEXT, "content": _TEXT}),
            _create,
        ),
        (
            "editFile",
            "Replace the one place where oldText occurs, or without oldText the whole file.",
            object_schema({"name": _SOME_TEXT, "newText": _TEXT}, {"oldText": _SOME_TEXT}),
            _edit,
        ),
        ("deleteFile", "Delete a file.", object_schema({"name": _SOME_TEXT}), _delete),
        (
            "readFile",
            "Read a file. If the result has nextOffset, pass that as offset to read on.",
            object_schema({"name": _SOME_TEXT}, {"offset": {"type": "integer", "minimum": 0}}),
            _read,
        ),
        (
            "searchFile",
            "Find the lines of all files that contain a text. Without a text, list the files.",
            object_schema({}, {"text": _TEXT}),
            _search,
        ),
    ]
}
