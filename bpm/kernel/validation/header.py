"""Checks the fields of a definition that are not its graph."""

from bpm.kernel.document import Definition
from bpm.kernel.errors import Invalid
from bpm.kernel.schema import Schema
from bpm.kernel.validation.review import Place, Review
from bpm.kernel.values import Json
from bpm.kernel.wording import quote

_TOP = Place("")


def check_header(definition: Definition, review: Review) -> None:
    key = definition.process_def_id
    if "/" in key or not key.strip(".") or key != key.strip() or not key.isprintable():
        review.fault(
            _TOP.at("processDefId"),
            f"{quote(key)} cannot be part of a web address. Write an id such as `purchase-order`.",
        )
    if role := definition.guard_config.owner_role:
        review.exists(_TOP.at("guardConfig.ownerRole"), "role", role, review.known.roles)
    for index, lane in enumerate(definition.swim_lanes):
        if lane.assignee:
            place = Place(f"swimlane {quote(lane.swim_lane_id)}", origin=("swimLanes", str(index)))
            review.assignee(place.at("assignee"), lane.assignee)
            if lane.assignee.expression:
                review.expression(place.at("assignee.expression"), lane.assignee.expression)
    if definition.llm and definition.llm.system:
        review.template(_TOP.at("llm.system"), definition.llm.system)
    if definition.title:
        _check_title(definition.title, review)
    if definition.variables is not None:
        _check_schema(definition.variables, review)


def _check_title(title: str, review: Review) -> None:
    read = review.template(_TOP.at("title"), title)
    for activity_id, node in review.nodes.items():
        for name in sorted(read.intersection(node.activity.config.form.hide)):
            review.fault(
                Place("", activity_id, "title"),
                f"Everyone sees the title, but activity {quote(activity_id)} hides {quote(name)}. "
                "Take it out of the title.",
            )


def _check_schema(variables: dict[str, Json], review: Review) -> None:
    place = _TOP.at("variables")
    try:
        schema = Schema(variables)
    except Invalid as refusal:
        for fault in refusal.faults:
            review.fault(place.at(fault.place), fault.message)
        return
    names = [name for name, rule in variables.items() if isinstance(rule, dict) and "type" in rule]
    if variables.get("type", "object") != "object" or (names and "properties" not in variables):
        review.fault(place, "Write `type: object`, and list the variables under `properties`.")
    defaults = schema.with_defaults({})
    for fault in schema.faults(defaults, only=defaults):
        review.fault(place.at(fault.place), f"The default breaks its own rule. {fault.message}")
