"""A search as a spreadsheet, written one row at a time. Every cell is text."""

import codecs
import csv
import re
from collections.abc import Callable, Iterable, Iterator
from typing import IO, TypeAlias

from django.utils import timezone
from django.utils.translation import gettext as _

from bpm.kernel.errors import Invalid
from humantasks.audit.acts import Act
from humantasks.audit.search import AuditSearch

Rows: TypeAlias = Iterable[list[str]]

MAX_SHEET_ROWS = 1_048_576
MAX_CELL_LENGTH = 32_767
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n]")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def table(search: AuditSearch) -> Iterator[list[str]]:
    """The data comes last, so that what is too long for a cell can run on into the next."""
    fields = search.form_fields()
    yield [
        *(_("Time"), _("Process"), _("Version"), _("Request"), _("Requester"), _("Step")),
        *(_("Act"), _("Actor"), _("On behalf of"), _("Authority"), _("Comment")),
        *(_("Request id"), _("Event")),
        *(spec.label for spec in fields),
        _("Data at the time"),
    ]
    for act in search.all_acts():
        yield [
            timezone.localtime(act.at).isoformat(" ", "seconds"),
            *(act.process, str(act.then.version), act.request.title),
            *(_person(act, act.request.head.requester), act.step, act.sentence),
            *(_person(act, act.by), _person(act, act.on_behalf_of), act.authority, act.comment),
            *(act.request.id, str(act.number)),
            *(act.facts.get(spec.name, ("", ""))[1][:MAX_CELL_LENGTH] for spec in fields),
            "\n".join(f"{label}: {value}" for label, value in act.lines),
        ]


def _person(act: Act, username: str) -> str:
    """Names are not unique, and may change."""
    return f"{act.name_of(username)} ({username})" if username else ""


def write_csv(rows: Rows, file: IO[bytes]) -> None:
    """Excel needs the byte order mark. An apostrophe keeps it from running a cell as a formula."""
    # All are quoted, for where a spreadsheet takes a semicolon in a bare cell as its end.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file), quoting=csv.QUOTE_ALL)
    writer.writerows([f"'{text}" if _FORMULA.match(text) else text for text in row] for row in rows)


def write_xlsx(rows: Rows, file: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet(_("Audit trail"))
    sheet.freeze_panes = "A2"

    def cell(text: str) -> object:
        made = WriteOnlyCell(sheet, _NOT_XML.sub("\ufffd", text))
        made.data_type = "s"  # Left alone, openpyxl stores a text that starts with = as a formula.
        return made

    for count, (*texts, data) in enumerate(rows, 1):
        if count > MAX_SHEET_ROWS:
            raise Invalid("That is more rows than a sheet holds. Narrow the search, or use CSV.")
        texts += [data[at : at + MAX_CELL_LENGTH] for at in range(0, len(data), MAX_CELL_LENGTH)]
        sheet.append([cell(text) if text else None for text in texts])
    book.save(file)


WRITERS: dict[str, Callable[[Rows, IO[bytes]], None]] = {"csv": write_csv, "xlsx": write_xlsx}
