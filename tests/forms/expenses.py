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
    """Bob approves, and above 1,000 Dan does too."""
    boss = approval("bob", operations=["RETURN"], form=form)
    definition = flow("start>boss>chief>end", "boss>end", boss=boss, chief=approval("dan"))
    ways = {(way["sourceId"], way["targetId"]): way for way in definition["transitions"]}
    ways["boss", "chief"]["condition"] = "total > 1000"
    ways["boss", "end"]["default"] = True
    return definition | {"processDefId": "claim", "name": "Expense claim", "variables": SCHEMA}
