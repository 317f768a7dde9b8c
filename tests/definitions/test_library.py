import pytest

from bpm.definitions import library
from bpm.kernel.errors import NotFound
from bpm.kernel.validation import validate
from tests.memory import Case


def test_every_template_is_valid_and_names_all_its_steps_and_transitions():
    assert library.names() == ["checked_expense", "contract", "expense", "leave", "purchase"]
    for name in library.names():
        template = library.read(name)
        validate(template, None)
        assert template["processDefId"] == name
        assert all(part["name"] for part in template["activities"] + template["transitions"])


def test_a_name_is_never_read_as_a_path():
    with pytest.raises(NotFound):
        library.read("../library/leave")


@pytest.mark.parametrize(
    ("last_day", "days", "waits_for"),
    [
        ("2027-03-01", 0.5, "bob:manager"),
        ("2027-03-05", 5, "bob:manager"),
        ("2027-03-05", 6, "ann:correct"),
        ("2027-02-28", 1, "ann:correct"),
    ],
)
def test_leave_whose_days_do_not_fit_its_dates_is_corrected_first(last_day, days, waits_for):
    dates = {"firstDay": "2027-03-01", "lastDay": last_day}
    case = Case(library.read("leave"), kind="Annual leave", days=days, **dates)
    assert case.inboxes() == [waits_for]
