import io
from datetime import date, datetime
from decimal import Decimal

import pytest
from openpyxl import Workbook

from bpm.kernel.errors import Invalid
from bpm.kernel.schema import Schema
from scenegroups.studio.tables.reading import read_table

ORDERS = """Here's our schema:
```sql
-- CREATE TABLE old (x int);
CREATE TABLE `orders` (
  id INT AUTO_INCREMENT PRIMARY KEY,
  supplier VARCHAR(80) NOT NULL COMMENT 'Who; exactly',
  state ENUM('new', 'paid') NOT NULL DEFAULT 'new',
  total DECIMAL(10, 2) DEFAULT '0.00' CHECK (total >= 0),
  urgent TINYINT(1), due DATE NULL
) ENGINE=InnoDB;
CREATE TABLE lines (order_id int REFERENCES orders (id), item text NOT NULL);
CREATE TABLE logs (line text)
```
Thanks!"""


def kinds(table):
    return {name: rules.get("format", rules["type"]) for name, rules in table.fields.items()}


def test_sql_in_a_message_becomes_a_form_with_line_items():
    table = read_table(".sql", ORDERS.encode())
    Schema(table.form())
    fields = table.fields
    assert fields["supplier"] == {"title": "Who; exactly", "type": "string", "maxLength": 80}
    assert (fields["state"]["enum"], fields["state"]["default"]) == (["new", "paid"], "new")
    assert (fields["total"]["multipleOf"], fields["total"]["minimum"]) == (Decimal("0.01"), 0)
    assert list(kinds(table).values())[3:] == ["boolean", "date", "array"]
    assert list(fields["lines"]["items"]["properties"]) == ["the_item"]
    assert (table.required, table.notes) == (["supplier"], ["The table “logs” was left out."])


@pytest.mark.parametrize(
    "text",
    [
        "Code,Day,Cost,Paid\n007,2027-01-04,1.2E+03,yes\n012,2027-01-05,3,#REF!\n",
        (
            "\ufeffTrips;;;\r\n\r\nCode;Day;Cost;Paid\r\n;(day);€;\r\n"
            "007;04.01.2027;1.200,50 €;Yes\r\n"
            "012;05.01.2027;3;n/a\r\nTotal;;1.203,50;\r\n"
        ),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(text):
    table = read_table("trips.csv", text.encode())
    assert kinds(table) == {"code": "string", "day": "date", "cost": "number", "paid": "boolean"}
    assert table.required == ["code", "day", "cost"]


def test_a_workbook_has_dates_of_its_own():
    book, file = Workbook(), io.BytesIO()
    book.active.append(["日期", "Seen", "金额"])
    book.active.append([date(2027, 1, 4), datetime.fromisoformat("2027-01-04T09:30"), 12.5])
    book.save(file)
    table = read_table("trips.xlsx", file.getvalue())
    assert kinds(table) == {"日期": "date", "seen": "date-time", "金额": "number"}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "", "No row of headings"),
        ("a.csv", "1,2\n3,4\n", "No row of headings"),
        ("a.csv", "Cost,cost\n1,2\n", "Two columns are called “cost”"),
        ("a.csv", "a,b,,d\n1,2,3,4\n", "Column 3 has values, but no heading"),
        ("a.csv", ",".join(f"c{n}" for n in range(60)), "at most 49 columns"),
        ("a.sql", "CREATE TABLE a (x int", "not SQL that can be read"),
        ("a.sql", "DROP TABLE a", "Send a CREATE TABLE"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(name, text, cause):
    with pytest.raises(Invalid, match=cause):
        read_table(name, text.encode())
