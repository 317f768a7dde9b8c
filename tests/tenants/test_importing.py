import pytest

from bpm.kernel.errors import Invalid
from bpm.tenants.directory import current_directory
from bpm.tenants.importing import Imported, import_people
from bpm.tenants.people_file import read_people
from bpm.tenants.services import tenants_of

HEADER = "username,email,name,roles,manager,department"


def load(company, *rows):
    return import_people(company.id, read_people("\n".join([HEADER, *rows]).encode()))


def test_a_manager_may_come_after_their_report(acme):
    imported = load(
        acme, "gus,gus@x.example,Gus,,小王,Ops", "小王,wang@x.example,王芳,legal,bob,Ops"
    )
    people = current_directory(acme.id).people
    assert imported == Imported(2, 0, new_roles=("legal",), new_departments=("Ops",))
    assert (people["gus"].manager, people["gus"].department) == ("小王", "Ops")
    assert list(people["小王"].roles) == ["legal"]


def test_a_row_replaces_roles_and_a_role_that_stays_keeps_its_date(acme):
    since = acme.caller("dan").person.roles["finance"]
    load(acme, "dan,dan@acme.example,Daniel,finance; legal,,", "eve,eve@acme.example,Eve,,,")
    dan = acme.caller("dan").person
    assert (dan.name, dan.manager, set(dan.roles)) == ("Daniel", None, {"finance", "legal"})
    assert dan.roles["finance"] == since
    assert not acme.caller("eve").person.roles
    assert "finance" in acme.caller("fay").person.roles


def test_one_account_joins_two_tenants_whatever_the_letter_case(acme, rival):
    load(rival, "visitor,ANN@Acme.example,Ann,,,")
    assert tenants_of(acme.account("ann")) == {acme.id, rival.id}


def test_every_fault_is_reported_by_row_and_nothing_is_imported(acme):
    before = current_directory(acme.id)
    with pytest.raises(Invalid) as refusal:
        load(
            acme,
            "gus,gus@x.example,Gus,,,",
            "gus,gus2@x.example,Gus,,,",
            "hal,not-an-address,Hal,,,",
            "ida,ann@acme.example,Ida,,,",
            "jo,jo@x.example,Jo,,nobody,",
            "carol,carol@acme.example,Carol,,ann,",
            ",kim@x.example,Kim,,,",
        )
    assert list(map(str, refusal.value.faults)) == [
        "row 3: the username “gus” is also in row 2.",
        "row 4: email “not-an-address”: Enter a valid email address.",
        "row 5: ann@acme.example is already the address of “ann”.",
        "row 6: the manager “nobody” is nobody's username.",
        "row 7: the managers above “carol” lead back to them.",
        "row 8: the username is missing.",
    ]
    assert current_directory(acme.id) is before


def test_a_spreadsheets_export_reads_like_a_clean_file():
    saved = '\ufeffEmail,Username,Name,Roles,Manager,Department\r\na@x.example, a ,"Lee, A",,,\r\n,,,,,\r\n'  # noqa: E501
    clean = f'{HEADER}\na,a@x.example,"Lee, A",,,'
    assert read_people(saved.encode()) == read_people(clean.encode())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"username,email\nann,a@x.example", "row 1: the column “roles” is missing"),
        (f"{HEADER}\nann,a@x.example,Lee, Ann,,,".encode(), "row 2: expected 6 cells, found 7"),
        (f'{HEADER}\nann,"a@x.example'.encode(), "row 2: this is not valid CSV"),
        (f"{HEADER}\nann,a@x.example,Zoë,,,".encode("cp1252"), "row 2: this is not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(content, cause):
    with pytest.raises(Invalid, match=cause):
        read_people(content)


def test_five_hundred_people_are_written_in_bulk(acme, django_assert_max_num_queries):
    rows = [f"u{n},u{n}@x.example,U,staff,u{n + 1},D{n % 9}" for n in range(500)]
    with django_assert_max_num_queries(50):
        load(acme, *rows, "u500,u500@x.example,U,,,")
    assert len(current_directory(acme.id).roles["staff"]) == 500
