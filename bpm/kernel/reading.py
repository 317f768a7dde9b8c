"""Definitions as JSON and YAML files."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NoReturn

import yaml

from bpm.kernel.document import Definition
from bpm.kernel.errors import Fault, Invalid
from bpm.kernel.values import MAX_BYTES, MAX_DEPTH, MAX_DIGITS, Json, clean
from bpm.kernel.wording import describe, quote

MAX_VALUES = 500_000

_TOO_DEEP = f"The document is nested more than {MAX_DEPTH} deep."
_LOOKS_LIKE_JSON = re.compile(r"\s*+(\{(?!\s*+\w)|/[/*])")
_JSON_MARK = re.compile(r'(?P<text>"(?:[^"\\]|\\.)*+")(?P<key>\s*:)?|[{}]|NaN|Infinity')
# YAML 1.2's core schema, except that 007 and 0x1F stay text: here they are codes, not amounts.
_NUMBER = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,9})?")
_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_QUOTE_IT = "Put quotes round a text that starts with `{{`, `!`, `*` or `&`, or holds `: `."
_YAML_MENDS = {
    "\t": "Indent with spaces.",
    "```": "Remove the lines with ``` that surround the document.",
}


def read_document(data: bytes) -> dict[str, Json]:
    if len(data) > MAX_BYTES:
        _refuse("", f"The document is larger than {MAX_BYTES:,} bytes.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode()
        _refuse(_place(before, len(before)), "This is not UTF-8. Save the file as UTF-8.")
    document = _read_json(text) if _LOOKS_LIKE_JSON.match(text) else _read_yaml(text)
    if not isinstance(document, dict):
        found = "is empty" if document is None else f"is {describe(document)}"
        _refuse("", f"The document {found}. It must be an object of named fields.")
    cleaned: dict[str, Json] = clean(document, "The document")
    return cleaned


def as_document(definition: Definition) -> dict[str, Json]:
    """The shortest document that reads back as this definition. Write it with `values.dumps`."""
    document: dict[str, Json] = clean(definition.model_dump(by_alias=True, exclude_defaults=True))
    return document


def _refuse(place: str, message: str) -> NoReturn:
    raise Invalid.because([Fault(place, message)]) from None


def _place(text: str, offset: int) -> str:
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    return f"line {line}, column {column}"


def _repeated(key: str) -> str:
    return f"{quote(key)} is given twice in one object. Keep one."


def _read_json(text: str) -> Json:
    try:
        document = json.loads(text, parse_float=Decimal)
    except json.JSONDecodeError as error:
        _refuse(_place(text, error.pos), f"This is not valid JSON: {_json_cause(error)}.")
    except (ValueError, ArithmeticError):
        _refuse("", f"The document holds a number of more than {MAX_DIGITS} digits.")
    except RecursionError:
        _refuse("", _TOO_DEEP)
    _check_json(text)
    return document


def _json_cause(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if before.endswith(",") and after.startswith(("}", "]")):
        return "remove the comma before this bracket"
    if after.startswith(("//", "/*", "#")):
        return "it has no comments. Remove this one, or write YAML"
    return error.msg.removesuffix(" at")


def _check_json(text: str) -> None:
    """Refuse what the json module lets through. Its own hooks are not told the place."""
    open_objects: list[set[str]] = []
    for mark in _JSON_MARK.finditer(text):
        if mark["key"]:
            key = json.loads(mark["text"])
            if key in open_objects[-1]:
                _refuse(_place(text, mark.start()), _repeated(key))
            open_objects[-1].add(key)
        elif mark[0] == "{":
            open_objects.append(set())
        elif mark[0] == "}":
            open_objects.pop()
        elif not mark["text"]:
            _refuse(_place(text, mark.start()), f"{quote(mark[0])} is not finite. Write a number.")


def _read_yaml(text: str) -> Json:
    try:
        return _YamlReader(text).document()
    except yaml.MarkedYAMLError as error:
        offset = error.problem_mark.index if error.problem_mark else 0
        if "nesting depth" in str(error.problem):
            _refuse(_place(text, offset), _TOO_DEEP)
        line = text[text.rfind("\n", 0, offset) + 1 :].partition("\n")[0]
        mend = next((mend for mark, mend in _YAML_MENDS.items() if mark in line), _QUOTE_IT)
        # The parser notices a no-break space only on a later line.
        if (odd := text.find(":\N{NO-BREAK SPACE}", 0, offset)) >= 0:
            offset, mend = odd + 1, "Replace this no-break space with a plain one."
        _refuse(_place(text, offset), f"This is not valid YAML: {error.problem}. {mend}")
    except yaml.reader.ReaderError as error:
        # libyaml counts this one position in bytes.
        before = text.encode()[: error.position].decode(errors="ignore")
        _refuse(_place(before, len(before)), "This is a control character. Save the file as UTF-8.")


class _YamlReader:
    """Builds values from the parser's events, so that limits apply before the work is done."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.events: Iterator[Json] = yaml.parse(text, Loader=yaml.CSafeLoader)
        self.anchors: dict[str, tuple[Json, int]] = {}
        self.weight = 0
        """The size so far, with every alias written out."""

    def document(self) -> Json:
        document = None
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                if document is not None and not self._is_empty(next(self.events)):
                    self._refuse(event, "A second document starts here. A file holds one.")
            elif isinstance(event, yaml.NodeEvent):
                document = self._value(event, MAX_DEPTH)
        return document

    def _is_empty(self, event: Json) -> bool:
        return isinstance(event, yaml.ScalarEvent) and not event.value

    def _refuse(self, event: Json, message: str) -> NoReturn:
        _refuse(_place(self.text, event.start_mark.index), message)

    def _weigh(self, event: Json, weight: int) -> None:
        self.weight += weight
        if self.weight > MAX_BYTES:
            self._refuse(event, "The document is too large, counting each alias in full.")

    def _value(self, event: Json, depth: int) -> Json:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                self._refuse(event, f"No finished value has the anchor {quote(event.anchor)}.")
            value, weight = self.anchors[str(event.anchor)]
            self._weigh(event, weight)
            return value
        if event.tag not in {None, "tag:yaml.org,2002:str"}:
            self._refuse(event, f"The tag {quote(event.tag)} is not supported. {_QUOTE_IT}")
        before = self.weight
        self._weigh(event, max(MAX_BYTES // MAX_VALUES, len(getattr(event, "value", ""))))
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event.value) if event.implicit[0] else event.value
        elif depth == 0:
            self._refuse(event, _TOO_DEEP)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(entry, depth - 1) for entry in self._children()]
        else:
            value = self._mapping(depth - 1)
        if event.anchor:
            self.anchors[event.anchor] = value, self.weight - before
        return value

    def _children(self) -> Iterator[Json]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, depth: int) -> dict[str, Json]:
        fields: dict[str, Json] = {}
        inherited: dict[str, Json] = {}
        for key in self._children():
            if not isinstance(key, yaml.ScalarEvent):
                self._refuse(key, f"A key must be text. {_QUOTE_IT}")
            if key.value in fields:
                self._refuse(key, _repeated(key.value))
            self._weigh(key, len(key.value))
            value = self._value(next(self.events), depth)
            if key.value == "<<" and key.implicit[0]:
                for parent in value if isinstance(value, list) else [value]:
                    if not isinstance(parent, dict):
                        self._refuse(key, f"`<<` merges objects, not {describe(parent)}.")
                    inherited.update(
                        {name: parent[name] for name in parent if name not in inherited}
                    )
            else:
                fields[key.value] = value
        return inherited | fields


def _scalar(text: str) -> Json:
    if not _NUMBER.fullmatch(text):
        return _WORDS.get(text, text)
    return int(text) if text.lstrip("+-").isdigit() and len(text) <= MAX_DIGITS else Decimal(text)
