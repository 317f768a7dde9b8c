"""The newer document's diagram, with what was removed put back and every change marked."""

from collections.abc import Iterable
from typing import Any

from django.utils.safestring import SafeString

from bpm.definitions.comparing.changes import Change
from bpm.definitions.comparing.outline import Outline, routes_of, steps_of
from bpm.diagrams import Mark, Marks, draw
from bpm.diagrams.drafts import Fields, part


def picture(before: Fields, after: Fields, changes: Iterable[Change]) -> SafeString:
    old, new = Outline(before), Outline(after)
    marked = {each.key: Mark(each.state, note="; ".join(each.details)) for each in changes}
    steps: dict[str, Mark] = {}
    routes: dict[str | tuple[str, str], Mark] = {}

    def merge(old_graph: Fields, new_graph: Fields, place: str) -> dict[str, Any]:
        old_steps, new_steps = steps_of(old_graph), steps_of(new_graph)
        gone = {key: step for key, step in old_steps.items() if key not in new.steps}
        activities = []
        for index, (key, step) in enumerate((new_steps | gone).items()):
            if mark := marked.get(("step", key)) or marked.get(("order", key)):
                steps[key] = mark
            graphs = [part(side.get(key, {}), "config") for side in (old_steps, new_steps)]
            config = dict(part(step, "config"))
            if "activities" in config:
                config |= merge(graphs[0], graphs[1], f"{place}activities/{index}/config/")
            activities.append({**step, "config": config})
        transitions, drawn = dict(routes_of(new_graph)), new_steps.keys() | gone
        for ends, route in routes_of(old_graph):
            if ends[0] in drawn and ends[1] in drawn:
                transitions.setdefault(ends, route)
        for index, ends in enumerate(transitions):
            if mark := marked.get(("route", ends)):
                routes[f"{place}transitions/{index}"] = mark
        return {"activities": activities, "transitions": list(transitions.values())}

    lanes = [*new.lanes.values(), *(v for k, v in old.lanes.items() if k not in new.lanes)]
    whole = {**after, "swimLanes": lanes, **merge(before, after, "")}
    return draw(whole, Marks(steps, routes))
