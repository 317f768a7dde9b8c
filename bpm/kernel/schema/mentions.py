"""Where values name a person or a file, which only the world outside the schema can judge."""

from collections.abc import Iterator
from typing import NamedTuple

from bpm.kernel.schema.totals import properties
from bpm.kernel.values import Json

PERSON, ATTACHMENT = "person", "attachment"


class Mention(NamedTuple):
    kind: str
    place: str
    value: str


def can_mention(schema: Json) -> bool:
    if not isinstance(schema, dict):
        return False
    parts = [schema.get("items"), *properties(schema).values(), *schema.get("allOf", ())]
    return schema.get("format") in (PERSON, ATTACHMENT) or any(map(can_mention, parts))


def mentions(schema: Json, value: Json, path: tuple[str, ...] = ()) -> Iterator[Mention]:
    if not isinstance(schema, dict):
        return
    if isinstance(value, str) and schema.get("format") in (PERSON, ATTACHMENT):
        yield Mention(schema["format"], ".".join(path), value)
    elif isinstance(value, list):
        for index, entry in enumerate(value):
            yield from mentions(schema.get("items"), entry, (*path, str(index)))
    elif isinstance(value, dict):
        for name, part in properties(schema).items():
            yield from mentions(part, value.get(name), (*path, name))
    for part in schema.get("allOf", ()):
        yield from mentions(part, value, path)


def files_in(schema: Json, value: Json) -> list[str]:
    return [found.value for found in mentions(schema, value) if found.kind == ATTACHMENT]
