"""An expense claim that has every kind of field."""

from tests.flows import approval, flow

MONEY = {"type": "number", "x-currency": "USD"}
FILE = {"type": "string", "format": "attachment"}
PERSON = {"type": "string", "format": "person"}
ROW = {
    "type": "object",
    "required": ["what"],
    "properties": {
        "what": {"type": "string", "title": "Item"},
        "quantity": {"type": "number", "minimum": 0, "default": 1},
        "price": MONEY,
        "amount": MONEY | {"x-product": ["quantity", "price"], "multipleOf": 0.01},
    },
}
SCHEMA = {
    "type": "object",
    "required": ["purpose"],
    "properties": {
        "purpose": {"type": "string"},
        "items": {"type": "array", "items": ROW},
        "total": MONEY | {"x-sum": "items.amount", "maximum": 100_000},
        "advance": MONEY,
        "contact": PERSON,
        "guests": {"type": "array", "items": PERSON},
        "receipts": {"type": "array", "maxItems": 2, "items": FILE},
        "note": FILE,
    },
}


def expenses(**form):
    """Bob approves, and above 1,000 Cat does too."""
    boss = approval("bob", operations=["RETURN"], form=form)
    definition = flow("start>boss>chief>end", "boss>end", boss=boss, chief=approval("cat"))
    for way in definition["transitions"]:
        if way["sourceId"] == "boss":
            way |= (
                {"condition": "total > 1000"} if way["targetId"] == "chief" else {"default": True}
            )
    return definition | {"processDefId": "claim", "name": "Expense claim", "variables": SCHEMA}
