"""A spreadsheet's headings as fields, whose kinds are told from the rows below them."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime, time
from itertools import zip_longest

from django.utils.translation import gettext as _

from bpm.kernel.errors import Invalid
from bpm.kernel.values import Variables
from bpm.tenants.sheets import HEADER_WITHIN, MAX_COLUMNS, Dated, Sheet, Unreadable, read_sheets
from humantasks.forms.specs import LONGEST_LINE
from scenegroups.studio.tables.table import Table

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"(?:\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}"
    rf"|\d\d?[- ]{_MONTH}[- ](?:\d\d){{1,2}}|{_MONTH} \d\d?,? \d{{4}})"
)
_CURRENCY = r"(?: ?(?:[$€£¥%元]|usd|eur|gbp|cny) ?)?"
# A leading zero or a long run of digits is a code or a telephone number.
_AMOUNT = r"(?!0\d)(?:\d{1,10}|\d{1,3}(?:[,. '\u2019]\d{2,3})+)(?:[.,]\d+)?(?:e[-+]\d+)?"
_KINDS: list[tuple[str, Variables]] = [
    (r"yes|no|y|n|true|false|是|否", {"type": "boolean"}),
    (rf"{_DAY}(?:[ t]0?0:00(?::00)?)?", {"type": "string", "format": "date"}),
    (rf"{_DAY}(?:[ t]\d\d?:\d\d.*)?", {"type": "string", "format": "date-time"}),
    (rf"[-\u2212+(]?{_CURRENCY}-?{_AMOUNT}{_CURRENCY}[-)]?", {"type": "number"}),
    (r"[^@\s]+@[^@\s]+", {"type": "string", "format": "email"}),
]
_EMPTY = re.compile(r"[-\u2013—]?|#?n/?a|nan|null|#[a-z/0]+[!?]", re.IGNORECASE)
_UNIT = re.compile(r"[(\[].*[)\]]|[^\w\s]?")
_TOTAL = re.compile(r"(?:grand |sub)?total:?|sum|合计|总计", re.IGNORECASE)


def read_spreadsheet(title: str, content: bytes) -> Table:
    sheets = [[list(map(_text, row)) for row in sheet] for sheet in read_sheets(content, _headings)]
    sheet: Sheet = [*max(sheets, key=_width, default=[])]
    width, start = _width(sheet), _header(sheet)
    header, *rows = sheet[start:]
    # A row with one cell is a note, and a printed list repeats its header.
    rows = [row for row in rows if _filled(row) > (width > 2) and row != header]
    rows = [row for row in rows if not _TOTAL.fullmatch(next(filter(None, row)))]
    rows = [row for row in rows if not all(map(_UNIT.fullmatch, row))]
    table = Table(title)
    for number, (heading, *cells) in enumerate(zip_longest(header, *rows, fillvalue=""), 1):
        values = [cell.lower() for cell in cells if not _EMPTY.fullmatch(cell)]
        if heading and number >= MAX_COLUMNS:
            raise Invalid(_("A table may have at most %(limit)d columns."), limit=MAX_COLUMNS - 1)
        if heading:
            required = bool(values) and len(values) == len(cells)
            table.add(heading, {"title": heading, **_rules(values)}, required=required)
        elif values:
            raise Invalid(_("Column %(number)d has values, but no heading."), number=number)
    if sum(map(bool, map(_width, sheets))) > 1:
        table.notes.append(_("Only the sheet with the most columns was read."))
    return table


def _text(cell: str) -> str:
    if isinstance(cell, Dated):
        return cell.value.isoformat() if isinstance(cell.value, datetime | time) else ""
    if isinstance(cell, Unreadable):
        return ""
    return " ".join(unicodedata.normalize("NFKC", cell).replace("\u200b", "").split())


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _width(sheet: Sequence[Sequence[str]]) -> int:
    return max(map(_filled, sheet[:HEADER_WITHIN]), default=0)


def _headings(row: Sequence[str]) -> int:
    """Cells that hold another separator were split at the wrong one."""
    return sum(bool(re.search(r"[^\W\d]", cell)) and not re.search(r"[,;\t]", cell) for cell in row)


def _header(sheet: Sheet) -> int:
    """The first row that is about as wide as the table. Those above it are titles."""
    width = _width(sheet)
    for number, row in enumerate(sheet[:HEADER_WITHIN]):
        if _filled(row) >= (width - 1 if width > 3 else max(width, 1)):
            if _rules([cell.lower() for cell in row if cell][:1]) != {"type": "string"}:
                break
            return number
    raise Invalid(_("No row of headings was found. Put each column's name above its values."))


def _rules(values: list[str]) -> Variables:
    """Only the kind of a value matters, so 01/02/2024 and 1.234 need no guess."""
    if any(len(value) > LONGEST_LINE for value in values):
        return {"type": "string", "format": "textarea"}
    for pattern, rules in _KINDS:
        if values and all(re.fullmatch(pattern, value) for value in values):
            return rules
    return {"type": "string"}
