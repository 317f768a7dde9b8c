import pytest

from tests.forms.expenses import expenses
from tests.pages.conftest import Office


@pytest.fixture
def office(acme, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    office = Office(acme)
    office.actor("root").publish(expenses(edit=["items", "receipts", "contact"], hide=["note"]))
    return office
