"""Checks an LLM_AGENT, and the agent of a HUMAN activity. Whether tools exist is not known here."""

from bpm.kernel.document import ToolSpec
from bpm.kernel.errors import Invalid
from bpm.kernel.schema import Schema
from bpm.kernel.validation.review import Node, Place, Review
from bpm.kernel.vocabulary import LlmMode
from bpm.kernel.wording import listing, quote


def check_agent(node: Node, review: Review) -> None:
    activity, config, place = node.activity, node.activity.config, node.place.at("config")
    check_tools(config.tools, place, review)
    if config.assignee:
        review.assignee(place.at("assignee"), config.assignee)
    elif any(tool.needs_approval for tool in config.tools) and not (
        review.lanes.get(activity.swim_lane_id or "") or "assignee" in node.unreadable
    ):
        mend = "Say who gives it, such as `{role: finance}`."
        review.fault(place.at("assignee"), f"A tool needs approval. {mend}")
    if config.output_schema is not None:
        try:
            Schema(config.output_schema)
        except Invalid as refusal:
            for fault in refusal.faults:
                review.fault(place.at("outputSchema", fault.place), fault.message)
    judged = (
        config.output_schema or config.checks or {"outputSchema", "checks"} & {*node.unreadable}
    )
    if activity.llm_mode is LlmMode.HARNESS and not judged:
        review.fault(place, "A HARNESS has nothing to check. Add `outputSchema` or `checks`.")
    _check_checks(node, review)


def check_tools(tools: list[ToolSpec], place: Place, review: Review) -> None:
    for index, tool in enumerate(tools):
        if len(tool.sources) > 1 or not (tool.sources or tool.name):
            message = f"Give a name alone, or exactly one of {listing(ToolSpec.SOURCES)}."
            review.fault(place.at("tools", index), message)


def _check_checks(node: Node, review: Review) -> None:
    """The model is told of a check that fails, so one reads only what the model was given."""
    config = node.activity.config
    for message, source in config.checks.items():
        place = node.place.at("config", "checks", message)
        read = review.expression(place, source)
        for name in sorted(read - {"output", *config.inputs}):
            review.fault(place, f"A check reads `output` and `inputs`. Add {quote(name)} there.")
