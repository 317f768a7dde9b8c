"""JSON Schema for exact decimals, in bounded time, with messages for the person at the form."""

import re
from collections.abc import Hashable, Iterator
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from jsonschema import Draft202012Validator, FormatChecker, ValidationError, validators
from pydantic_core import SchemaValidator, core_schema

from bpm.kernel.errors import Fault
from bpm.kernel.expressions.functions import as_text
from bpm.kernel.values import Json
from bpm.kernel.wording import listing, quote, shorten

_TYPES = {
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "array": "a list",
    "object": "an object",
    "null": "empty",
}
_FORMATS = {
    "date": "a date such as 2027-03-31",
    "date-time": "a date and time with its zone, such as 2027-03-31T09:00:00Z",
    "email": "an e-mail address",
}
_MESSAGES = {
    "required": "This is required.",
    "additionalProperties": "This is not a known field.",
    "minimum": "Must be at least {}.",
    "maximum": "Must be at most {}.",
    "exclusiveMinimum": "Must be more than {}.",
    "exclusiveMaximum": "Must be less than {}.",
    "multipleOf": "Must be a multiple of {}.",
    "minLength": "The number of characters must be at least {}.",
    "maxLength": "The number of characters must be at most {}.",
    "minItems": "The number of entries must be at least {}.",
    "maxItems": "The number of entries must be at most {}.",
    "uniqueItems": "Must not hold the same entry twice.",
    "pattern": "Must match the pattern {}.",
    "const": "Must be {}.",
    "anyOf": "Fits none of the allowed forms.",
    "oneOf": "Must fit exactly one of the allowed forms.",
}


def as_fault(error: Json) -> Fault:
    rule = error.validator_value
    match error.validator:
        case "type":
            kinds = [rule] if isinstance(rule, str) else rule
            message = f"Must be {' or '.join(_TYPES[kind] for kind in kinds)}."
        case "format":
            message = f"Must be {_FORMATS[rule]}."
        case "enum":
            message = f"Must be one of {listing(map(as_text, rule))}."
        case None:
            message = "No value is allowed here."
        case keyword if keyword in _MESSAGES:
            message = _MESSAGES[keyword].format(shorten(as_text(rule)))
        case keyword:
            message = f"Does not meet the rule {quote(keyword)}."
    return Fault(".".join(map(str, error.absolute_path)), message)


@lru_cache(maxsize=512)
def compile_pattern(pattern: str) -> SchemaValidator:
    """Rust's engine takes linear time, where Python's can take years."""
    return SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex"))


def _pattern(_validator: Json, pattern: str, value: Json, _schema: Json) -> Iterator[Exception]:
    if isinstance(value, str) and not compile_pattern(pattern).isinstance_python(value):
        yield ValidationError("pattern")


def _multiple_of(validator: Json, unit: Json, value: Json, _schema: Json) -> Iterator[Exception]:
    if validator.is_type(value, "number") and Fraction(value) % Fraction(unit):
        yield ValidationError("multipleOf")


def _required(_validator: Json, names: Json, value: Json, _schema: Json) -> Iterator[Exception]:
    if isinstance(value, dict):
        yield from (ValidationError("required", path=[name]) for name in names if name not in value)


def _additional(validator: Json, rule: Json, value: Json, schema: Json) -> Iterator[Exception]:
    for name in value if isinstance(value, dict) else ():
        if name in schema.get("properties", ()):
            continue
        if rule is False:
            yield ValidationError("additionalProperties", path=[name])
        else:
            yield from validator.descend(value[name], rule, path=name)


def _unique(_validator: Json, wanted: bool, value: Json, _schema: Json) -> Iterator[Exception]:
    # The library compares every pair of objects.
    if wanted and isinstance(value, list) and len(set(map(_hashable, value))) < len(value):
        yield ValidationError("uniqueItems")


def _hashable(value: Json) -> Hashable:
    if isinstance(value, dict):
        return frozenset((key, _hashable(entry)) for key, entry in value.items())
    if isinstance(value, list):
        return ("list", *map(_hashable, value))
    return isinstance(value, bool), value


def _is_integer(_checker: object, value: Json) -> bool:
    return type(value) in (int, Decimal) and value == int(value)


formats = FormatChecker(formats=())


@formats.checks("date", raises=ValueError)
def _is_date(value: object) -> bool:
    return not isinstance(value, str) or date.fromisoformat(value).isoformat() == value


@formats.checks("date-time", raises=ValueError)
def _is_instant(value: object) -> bool:
    return not isinstance(value, str) or datetime.fromisoformat(value.upper()).tzinfo is not None


@formats.checks("email")
def _is_email(value: object) -> bool:
    return not isinstance(value, str) or bool(
        re.fullmatch(r"[^@\s]++@[^@\s.]++(\.[^@\s.]++)+", value)
    )


Validator = validators.extend(  # type: ignore[no-untyped-call]
    Draft202012Validator,
    {
        "additionalProperties": _additional,
        "multipleOf": _multiple_of,
        "pattern": _pattern,
        "required": _required,
        "uniqueItems": _unique,
    },
    type_checker=Draft202012Validator.TYPE_CHECKER.redefine("integer", _is_integer),
)
