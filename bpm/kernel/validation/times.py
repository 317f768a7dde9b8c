"""Checks an activity's durations, instants and schedules."""

from bpm.kernel.durations import parse_duration
from bpm.kernel.validation.review import Node, Review


def check_times(node: Node, review: Review) -> None:
    config, place = node.activity.config, node.place.at("config")
    durations = {"timeout": config.timeout, "retryDelay": config.retry_delay, "after": config.after}
    for field, text in durations.items():
        if text is not None:
            try:
                parse_duration(text)
            except ValueError as error:
                review.fault(place.at(field), str(error))
