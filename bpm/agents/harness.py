"""Judging an answer: its JSON, its schema, and the activity's checks."""

import re
from functools import lru_cache

from msgspec import DecodeError

from bpm.kernel.document import Config
from bpm.kernel.errors import ExpressionError, Invalid
from bpm.kernel.expressions import holds
from bpm.kernel.schema import Schema
from bpm.kernel.values import Json, Variables, clean, dumps, loads

MAX_FAULTS = 10
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


def parse(text: str, what: str) -> Json:
    """Raises Invalid, in words for the model."""
    fenced = _FENCED.fullmatch(text.strip())
    try:
        return clean(loads(fenced[1] if fenced else text), what)
    except (DecodeError, ArithmeticError, RecursionError) as error:
        raise Invalid("%(what)s could not be read as JSON: %(why)s", what=what, why=error) from None


def schema_faults(schema: Variables, value: Json) -> list[str]:
    compiled = _compiled(dumps(schema))
    return [str(fault) for fault in compiled.faults(value)[:MAX_FAULTS]] if compiled else []


def faults(config: Config, inputs: Variables, output: Variables) -> list[str]:
    if config.output_schema and (found := schema_faults(config.output_schema, output["result"])):
        return found
    names = inputs | {"output": output}
    failed = (_failure(message, source, names) for message, source in config.checks.items())
    return list(filter(None, failed))


def _failure(message: str, source: str, names: Variables) -> str | None:
    try:
        return None if holds(source, names) else message
    except ExpressionError as error:
        return f"{message} ({error})"


@lru_cache(maxsize=512)
def _compiled(schema: bytes) -> Schema | None:
    """None for an outside tool's schema that is not safe to run. That tool checks for itself."""
    try:
        return Schema(loads(schema))
    except Invalid:
        return None
