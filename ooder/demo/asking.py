"""What the demo's people ask for: each template's form, filled in from a sample."""

from collections.abc import Callable, Iterable
from datetime import date, timedelta
from random import Random
from typing import Any

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from bpm.kernel.values import Variables
from bpm.tenants.directory import Caller
from humantasks.attachments.services import upload

Sample = dict[str, Any]


def purchase(caller: Caller, sample: Sample, chance: Random) -> Variables:
    rows = sample["items"]
    lines = (f"{quantity} x {what}, USD {price:,.2f} each" for what, quantity, price in rows)
    return sample | {
        "items": [dict(zip(("what", "quantity", "price"), row, strict=True)) for row in rows],
        "quote": _attach(caller, f"Quote from {sample['supplier']}", lines),
        "neededBy": str(_monday(weeks_ahead=chance.randint(2, 5))),
    }


def leave(caller: Caller, sample: Sample, chance: Random) -> Variables:
    first = _monday(weeks_ahead=chance.randint(3, 16))
    weeks, days = divmod(sample["days"] - 1, 5)
    me = caller.person
    team = [p for p in caller.directory.people.values() if p.department == me.department]
    colleagues = [person.username for person in team if person is not me]
    return sample | {
        "firstDay": str(first),
        "lastDay": str(first + timedelta(weeks=weeks, days=days)),
        "cover": chance.choice(colleagues or [me.manager]),
    }


def expense(caller: Caller, sample: Sample, chance: Random) -> Variables:
    day = str(_monday(weeks_ahead=-1) + timedelta(days=chance.randrange(5)))
    rows = [(day, *row) for row in sample["expenses"]]
    lines = (f"{day}  {what}  USD {amount:,.2f}" for day, _kind, what, amount in rows)
    columns = ("date", "kind", "what", "amount")
    return sample | {
        "expenses": [dict(zip(columns, row, strict=True)) for row in rows],
        "receipts": [_attach(caller, "Receipts", lines)],
    }


def contract(caller: Caller, sample: Sample, chance: Random) -> Variables:
    terms = [f"With {sample['counterparty']}, for USD {sample['value']:,}."]
    return sample | {
        "startsOn": str(_monday(weeks_ahead=chance.randint(4, 8))),
        "document": _attach(caller, f"{sample['subject']}, draft", terms),
    }


FORMS: dict[str, Callable[[Caller, Sample, Random], Variables]] = {
    form.__name__: form for form in (purchase, leave, expense, contract)
}


def _monday(weeks_ahead: int) -> date:
    today = timezone.localdate()
    return today + timedelta(weeks=weeks_ahead, days=-today.weekday())


def _attach(caller: Caller, title: str, lines: Iterable[str]) -> str:
    text = "\n".join([title, "", *lines, "", "This document is made up for the demo.", ""])
    return str(upload(caller, SimpleUploadedFile(f"{title}.txt", text.encode())).pk)
