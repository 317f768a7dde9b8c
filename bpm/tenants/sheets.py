"""The cells of a CSV file or an xlsx workbook, as text."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeAlias

from bpm.kernel.errors import Fault, Invalid

MAX_BYTES = 10 * 1024 * 1024
MAX_UNPACKED_BYTES = 16 * 1024 * 1024
MAX_ROWS = 20_000
MAX_COLUMNS = 50
MAX_SHEETS = 10
HEADER_WITHIN = 30

_SAVE_AS = "Save the file as “CSV UTF-8” or as xlsx."
_SHORT_FOREIGN_WORD = re.compile(r"(?<![a-zA-Z\x80-\u07ff])[\x80-\u07ff]{2,8}(?![\w\x80-\u07ff])")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')


class Unreadable(str):
    """Stands for a cell, and says why it has no text. That matters only below the header."""


class Dated(Unreadable):
    """A cell that the workbook formats as a date or a time."""

    value: object


Sheet: TypeAlias = list[Sequence[str]]


def read_sheets(content: bytes, count_headings: Callable[[Sequence[str]], int]) -> list[Sheet]:
    """A CSV file is one sheet, split at the separator that shows the most known headings."""
    if len(content) > MAX_BYTES:
        raise Invalid("The file is larger than %(limit)d bytes.", limit=MAX_BYTES)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise Invalid(
            "This is an old xls file, or it has a password. "
            "Save the file as “CSV UTF-8” or as xlsx."
        )
    if content.startswith(b"PK\x03\x04"):
        return _workbook(content)
    text = _text(content)

    def rows(separator: str, *, strict: bool = False) -> Any:
        lines = io.StringIO(text, newline="")
        return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)

    def headings(separator: str) -> int:
        return max(map(count_headings, islice(rows(separator), HEADER_WITHIN)), default=0)

    sheet: Sheet = []
    try:
        for cells in _limited(rows(max(",;\t", key=headings), strict=True)):
            sheet.append(cells)
    except csv.Error as error:
        raise _fault(len(sheet) + 1, f"this is not valid CSV: {error}.") from None
    return [sheet]


def _fault(row: int, message: str) -> Invalid:
    return Invalid.because([Fault(f"row {row}", message)])


def _limited(rows: Iterator[Any]) -> Iterator[Any]:
    yield from islice(rows, MAX_ROWS)
    if next(rows, None) is not None:
        raise Invalid("The file has more than %(limit)d rows. Split it.", limit=MAX_ROWS)


def _text(content: bytes) -> str:
    message = f"this is not UTF-8; it may be GBK, UTF-16 or Windows-1252. {_SAVE_AS}"
    try:
        text = content.decode()
    except UnicodeDecodeError as error:
        raise _fault(content.count(b"\n", 0, error.start) + 1, message) from None
    # A few Chinese names in GBK, such as 郑伟, are valid UTF-8 too, for a jumble of alphabets.
    if max(text, default="") <= "\u07ff":
        for word in _SHORT_FOREIGN_WORD.finditer(text):
            if _is_jumble(word[0].strip()):
                raise _fault(text.count("\n", 0, word.start()) + 1, message)
    return text.removeprefix("\ufeff")


def _is_jumble(word: str) -> bool:
    alphabets = {unicodedata.name(letter, "?").split()[0] for letter in word if letter != "\xa0"}
    return len(alphabets) > 1 or (word[:1].islower() and not word.islower())


def _workbook(content: bytes) -> list[Sheet]:
    from openpyxl import load_workbook

    try:
        # zipfile never unpacks more of a member than the size that it declares.
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise Invalid(
                    "The workbook unpacks to more than %(limit)d bytes.", limit=MAX_UNPACKED_BYTES
                )
        values, formulas = (
            load_workbook(io.BytesIO(content), read_only=True, data_only=computed).worksheets
            for computed in (True, False)
        )
        if len(values) > MAX_SHEETS:
            raise Invalid("The workbook has more than %(limit)d sheets.", limit=MAX_SHEETS)
        shown = zip(values, formulas, strict=True)
        return [_sheet(*both) for both in shown if both[0].sheet_state == "visible"]
    except Invalid:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        raise Invalid("The file is damaged, or is not an xlsx workbook.") from error


def _sheet(values: Any, formulas: Any) -> Sheet:
    from openpyxl.utils import column_index_from_string

    def rows(sheet: Any) -> Iterator[Any]:
        sheet.reset_dimensions()  # Some programs declare a wrong size, which would cut rows off.
        return _limited(sheet.iter_rows(max_col=MAX_COLUMNS))

    table = [list(map(_cell, *both)) for both in zip(rows(values), rows(formulas), strict=True)]
    with values._get_source() as source:  # The read-only reader does not report merged cells.
        merges = _MERGED.findall(source.read())
    for letters, first, last in merges:
        row, column = int(first) - 1, column_index_from_string(letters.decode()) - 1
        if first != last and row < len(table) and column < MAX_COLUMNS:
            table[row][column] = Unreadable("is merged over several rows. Fill in each row")
    return list(table)


def _cell(cell: Any, written: Any) -> str:
    value = cell.value
    if value is None:
        uncomputed = written.data_type == "f" and cell.data_type != "str"
        return Unreadable("is a formula with no saved value") if uncomputed else ""
    if cell.is_date:
        dated = Dated("is a date. Format the cell as text and type it again")
        dated.value = value
        return dated
    if cell.data_type == "n" and value == int(value):
        padding = cell.number_format if set(cell.number_format) == {"0"} else ""
        return str(int(value)).zfill(len(padding))  # A staff number may be shown as 00042.
    return str(value)
