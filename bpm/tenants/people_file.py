"""Reads a list of people from a CSV file."""

import csv
import io
from collections.abc import Iterable, Sequence

from bpm.kernel.errors import Fault, Invalid
from bpm.tenants.importing import PersonRow

COLUMNS = ("username", "email", "name", "roles", "manager", "department")
MAX_BYTES = 10 * 1024 * 1024


def read_people(content: bytes) -> list[PersonRow]:
    if len(content) > MAX_BYTES:
        raise Invalid("The file is larger than %(limit)d bytes.", limit=MAX_BYTES)
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        fault = Fault(f"row {line}", "this is not UTF-8. Save the file as “CSV UTF-8”.")
        raise Invalid.because([fault]) from None
    reader = csv.reader(io.StringIO(text, newline=""), strict=True)
    try:
        return _people(reader)
    except csv.Error as error:
        fault = Fault(f"row {reader.line_num}", f"this is not valid CSV: {error}.")
        raise Invalid.because([fault]) from None


def _people(table: Iterable[Sequence[str]]) -> list[PersonRow]:
    filled = [
        (f"row {number}", [cell.strip() for cell in cells])
        for number, cells in enumerate(table, 1)
        if any(cell.strip() for cell in cells)
    ]
    if not filled:
        raise Invalid("The file is empty.")
    (header_place, header), *rows = filled
    columns = [name.lower() for name in header]
    # None is optional: a file without `roles` would take everyone's roles away.
    if sorted(columns) != sorted(COLUMNS):
        message = f"expected the columns {','.join(COLUMNS)}, found {','.join(header)[:200]}."
        raise Invalid.because([Fault(header_place, message)])
    if faults := [
        Fault(place, f"expected {len(columns)} cells, found {len(cells)}.")
        for place, cells in rows
        if len(cells) != len(columns)
    ]:
        raise Invalid.because(faults)
    return [_person(place, dict(zip(columns, cells, strict=True))) for place, cells in rows]


def _person(place: str, cells: dict[str, str]) -> PersonRow:
    roles = (role.strip() for role in cells.pop("roles").split(";"))
    return PersonRow(place, roles=tuple(filter(None, roles)), **cells)
