import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

import docx
from django.utils.translation import gettext as _
from docx.oxml.ns import qn

from bpm.knowledge.passages import under_headings
from bpm.knowledge.readers.base import Reading, Unreadable, check_length

MAX_UNPACKED_BYTES = 50 * 1024 * 1024

_PARAGRAPH, _ROW, _CELL, _RUN = map(qn, ("w:p", "w:tr", "w:tc", "w:r"))
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_NOT_SHOWN = (qn("w:del"), qn("w:moveFrom"), _FALLBACK)
_HEADING_STYLE = re.compile(r"heading ([1-9])", re.IGNORECASE)
_BODY_LEVEL = 9


def read_word(content: bytes) -> Reading:
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable(
            _("It is encrypted, or an old doc file. Save it as docx, without a password.")
        )
    try:
        # zipfile never unpacks more of a member than the size that it declares.
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise Unreadable(_("It unpacks to far more than a document needs."))
        document = docx.Document(io.BytesIO(content))
        levels = {style.style_id: _style_level(style) for style in document.styles}
        paragraphs = list(_paragraphs(document.element.body, levels))
    except Unreadable:
        raise
    except Exception as error:  # python-docx lets through whatever its parsers raise.
        raise Unreadable(_("It is damaged, or is not a docx file.")) from error
    check_length(sum(len(text) for _level, text in paragraphs))
    return Reading(list(under_headings(paragraphs)))


def _paragraphs(parent: Any, levels: dict[str, int | None]) -> Iterator[tuple[int | None, str]]:
    """From the XML: python-docx leaves out tracked insertions and content controls."""
    for block in _outermost(parent, _PARAGRAPH, _ROW):
        if block.tag == _ROW:
            yield None, " | ".join(map(_text, _outermost(block, _CELL)))
        elif text := _text(block).strip():
            yield _outline_level(block) or levels.get(block.style), text


def _text(element: Any) -> str:
    if element.tag == _PARAGRAPH:
        runs = _outermost(element, _RUN)
        return "".join(run.text + (box and f" {box} ") for run in runs for box in [_text(run)])
    return " ".join(map(_text, _outermost(element, _PARAGRAPH)))


def _outermost(parent: Any, *tags: str) -> Iterator[Any]:
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _NOT_SHOWN:
            yield from _outermost(child, *tags)


def _style_level(style: Any) -> int | None:
    named = _HEADING_STYLE.fullmatch(style.name or "")
    return int(named[1]) if named else _outline_level(style.element)


def _outline_level(element: Any) -> int | None:
    mark = element.find(f"{qn('w:pPr')}/{qn('w:outlineLvl')}")
    level = _BODY_LEVEL if mark is None else int(mark.get(qn("w:val")))
    return level + 1 if level < _BODY_LEVEL else None
