"""Reads the fields of a draft, where any of them may be missing or of the wrong type."""

from collections.abc import Iterator, Mapping
from typing import Any

Fields = Mapping[str, Any]


def part(fields: Fields, name: str) -> Fields:
    value = fields.get(name)
    return value if isinstance(value, Mapping) else {}


def parts(fields: Fields, name: str) -> Iterator[tuple[int, Fields]]:
    values = fields.get(name)
    for index, value in enumerate(values if isinstance(values, list) else ()):
        if isinstance(value, Mapping):
            yield index, value


def identifier(fields: Fields, name: str) -> str:
    value = fields.get(name)
    return "" if value is None else str(value)


def choice(fields: Fields, name: str) -> str:
    return identifier(fields, name).strip().upper()
