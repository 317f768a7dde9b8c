import io
import zipfile
from dataclasses import replace
from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from openpyxl import Workbook

from bpm.kernel.errors import Invalid
from bpm.tenants.importing import PersonRow
from bpm.tenants.people_file import COLUMNS, read_people
from bpm.tenants.sheets import MAX_ROWS, MAX_UNPACKED_BYTES

HEADER = ",".join(COLUMNS)
WANG = ["wang", "wang@x.example", "王芳", "finance;legal", "bob", "财务部"]
CHINESE = ["用户名", "邮箱", "姓名", "角色", "直属上级", "部门"]


def workbook(*rows, change=lambda sheet: None):
    book, file = Workbook(), io.BytesIO()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    change(sheet)
    book.save(file)
    return file.getvalue()


def packed(content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", content)
    return file.getvalue()


SAVED = {
    "semicolons": "\ufeffStaff, 2027;;\r\n\r\nUser name;E-mail;NAME;Roles;Manager;Department;\r\n"
    'wang;wang@x.example;王芳;"finance;legal";bob;财务部;\r\n;;;;;;\r\n'.encode(),
    "other columns": workbook(["Hired", *COLUMNS], [date(2020, 1, 6), *WANG]),
    "tabs": "\n".join(["\t".join(CHINESE), "\t".join(WANG).replace(";", "；")]).encode(),
    "xlsx": workbook(["员工名单"], [], CHINESE, [], WANG, change=lambda s: s.merge_cells("A1:F2")),
}
UNREADABLE = {
    "row 2: this is not UTF-8; it may be GBK": f"{HEADER}\n{','.join(WANG)}".encode("gbk"),
    "row 3: this is not UTF-8": f"{HEADER}\n\nzw,z@x.example,郑伟,,,".encode("gbk"),
    "“activ” is unknown": f"{HEADER},activ\n{','.join(WANG)},no".encode(),
    "Write yes or no": f"{HEADER},active\n{','.join(WANG)},left".encode(),
    "above the header": f"{','.join(WANG)}\n{HEADER}\n{','.join(WANG)}".encode(),
    "more than 20000 rows": HEADER.encode() + b"\n" * (MAX_ROWS + 1),
    "row 2: the roles cell is a formula": workbook(COLUMNS, [*WANG[:3], "=A1"]),
    "row 2: the manager cell holds the error": workbook(COLUMNS, [*WANG[:4], "#N/A"]),
    "row 2: the username cell is a date": workbook(COLUMNS, [date(2027, 3, 1)]),
    "is merged": workbook(COLUMNS, WANG, WANG, change=lambda sheet: sheet.merge_cells("F2:F3")),
    "Several sheets": workbook(COLUMNS, WANG, change=lambda s: s.parent.copy_worksheet(s)),
    "unpacks to more than": packed(b" " * (MAX_UNPACKED_BYTES + 1)),
    "not an xlsx workbook": packed(b"<a/>"),
}


@pytest.mark.parametrize("kind", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(kind):
    (row,) = read_people(SAVED[kind])
    wang = PersonRow("", "wang", "wang@x.example", "王芳", ("finance", "legal"), "bob", "财务部")
    assert replace(row, place="") == wang


@pytest.mark.parametrize("cause", UNREADABLE)
def test_what_could_be_misread_is_refused(cause):
    with pytest.raises(Invalid, match=cause):
        read_people(UNREADABLE[cause])


@pytest.mark.parametrize("name", ["Zoë Müller", "Иван Петров", "Νίκος Παππάς", "محمد علي", "Çağrı"])
def test_other_alphabets_are_not_taken_for_gbk(name):
    assert read_people(f"{HEADER}\na,a@x.example,{name},,,".encode())[0].name == name


def test_a_staff_number_reads_as_it_is_shown():
    def pad(sheet):
        sheet["A2"].number_format = "00000"

    assert read_people(workbook(COLUMNS, [42, "a@x.example"], change=pad))[0].username == "00042"


def test_letter_case_makes_no_second_person_or_role(staff, acme):
    imported = staff.load("ANN,ann@acme.example,,Finance,Carol,,,")
    ann = acme.caller("ann").person
    assert (imported.added, ann.manager, list(ann.roles)) == (0, "carol", ["finance"])
    with pytest.raises(Invalid, match="Separate roles"):
        staff.load('ann,ann@acme.example,,"finance, auditor",,,,')


def test_an_admin_checks_a_workbook_and_then_imports_it(acme, client):
    def send(row, **button):
        file = SimpleUploadedFile("people.xlsx", workbook(COLUMNS, row))
        page = client.post(
            "/admin/tenants/membership/import/", {"file": file, **button}, follow=True
        )
        return page.text

    client.force_login(acme.account("root"))
    assert "row 2: the manager “&lt;b&gt;” is nobody" in send([*WANG[:4], "<b>"])
    assert "1 added, 0 updated. New roles: legal." in send(WANG, check=1)
    assert "wang" not in acme.caller("root").directory.people
    send(WANG)
    assert acme.caller("wang").person.department == "财务部"
