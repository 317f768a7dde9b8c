"""What the scripted model answers."""

from tests.flows import activity, approval, graph

LEAVE = {"kind": "Annual leave", "firstDay": "2027-01-11", "lastDay": "2027-01-13", "days": 3}


def travel(*more):
    """A manager approves a trip, and then each role in `more`."""
    steps = {"manager": {"manager": 1}} | {role: {"role": role} for role in more}
    named = {
        name: approval(assignee=assignee) | {"name": f"{name.title()} approval"}
        for name, assignee in steps.items()
    }
    return {
        "name": "Travel request",
        "title": "Trip to {{ destination }}",
        "variables": {
            "type": "object",
            "required": ["destination"],
            "properties": {"destination": {"type": "string", "title": "Destination"}},
        },
        **graph(">".join(["start", *steps, "end"]), **named),
    }


def unreachable():
    """A draft that no repair mends: nothing leads to one of its steps."""
    document = travel()
    document["activities"].append({"activityId": "lost", "name": "Lost", **activity("TASK")})
    return document
