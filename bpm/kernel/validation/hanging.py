"""Reports the AND_JOINs of an otherwise sound definition that could wait for ever."""

from collections.abc import Callable

from bpm.kernel import deadlocks
from bpm.kernel.document import Definition
from bpm.kernel.graph import Edge, Graph
from bpm.kernel.validation.review import Review
from bpm.kernel.vocabulary import Trigger
from bpm.kernel.wording import listing, quote

_STEPS_SHOWN = 40
INCOMPLETE = (
    "This process has too many routes to check them all for an AND_JOIN that would wait for ever. "
    "If a request ever gets stuck at one, an admin is asked for help."
)


def check_joins(definition: Definition, review: Review, warn: Callable[[str], object]) -> None:
    findings = deadlocks.search(Graph(definition))
    for found in findings.deadlocks:
        sources = listing([edge.source.id for edge in found.missing])
        lack = f"for {sources}" if found.missing else "with a spare arrival"
        review.fault(
            review.nodes[found.join.id].place.at("joinMode"),
            f"This AND_JOIN would wait for ever {lack} after {_describe(found.route)}. "
            "Make it an OR_JOIN, which waits only for the branches that were taken.",
        )
    if not findings.complete:
        warn(INCOMPLETE)


def _describe(route: list[Edge]) -> str:
    words, last = [], None
    for edge in route[-_STEPS_SHOWN:]:
        if edge.source is not last:
            words.append(("; " if last else "") + edge.source.id)
        why = edge.condition or (edge.trigger if edge.trigger is not Trigger.DONE else "")
        words.append(f" → {edge.target.id}" + (f" (on {quote(why)})" if why else ""))
        last = edge.target
    return ("… " if len(route) > _STEPS_SHOWN else "") + "".join(words)
