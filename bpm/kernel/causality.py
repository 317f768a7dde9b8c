"""Questions about the causal graph that visits form through their arrivals."""

from collections import defaultdict
from collections.abc import Iterable

from bpm.kernel.graph import Node
from bpm.kernel.run import Run
from bpm.kernel.state import JUMP, ROOT, Arrival, Visit
from bpm.kernel.vocabulary import VisitStatus


def causes(run: Run, arrivals: Iterable[Arrival]) -> dict[int, Visit]:
    """The visits that led to these arrivals, in their own scope."""
    found: dict[int, Visit] = {}
    sources = [arrival.source for arrival in arrivals]
    while sources:
        if (number := sources.pop()) not in found:
            found[number] = visit = run.visit(number)
            sources += [arrival.source for arrival in visit.arrivals]
    return found


def latest_on_path(run: Run, visit: Visit, node: Node) -> Visit | None:
    """The visit of that activity which this visit is, or which most recently led to it."""
    if visit.activity == node.id:
        return visit
    earlier = [v for v in causes(run, visit.arrivals).values() if v.activity == node.id]
    return max(earlier, key=lambda v: v.number, default=None)


def path_to(run: Run, visit: Visit) -> list[Visit]:
    """All that was done on the way here, in and round subprocesses too. The latest is first."""
    path = [v for step in lineage(run, visit) for v in causes(run, step.arrivals).values()]
    inside = Effects(run).inside
    for earlier in path:  # The list grows, which takes in nested subprocesses as well.
        if not earlier.is_loop:
            path += inside[earlier.number]
    done = [earlier for earlier in path if earlier.status is not VisitStatus.SKIPPED]
    return sorted(done, key=lambda earlier: earlier.number, reverse=True)


def lineage(run: Run, visit: Visit) -> list[Visit]:
    """The visit, and then those that contain it, innermost first."""
    visits = [visit]
    while visits[-1].scope != ROOT:
        visits.append(run.visit(visits[-1].scope))
    return visits


def filled(arrivals: Iterable[Arrival]) -> int:
    """The transitions that these arrivals came by."""
    edges = 0
    for arrival in arrivals:
        if arrival.edge != JUMP:
            edges |= 1 << arrival.edge
    return edges


class Effects:
    """The causal graph of the standing visits, read forward."""

    def __init__(self, run: Run) -> None:
        self.standing = run.standing()
        self.caused: defaultdict[int, list[Visit]] = defaultdict(list)
        self.inside: defaultdict[int, list[Visit]] = defaultdict(list)
        for visit in self.standing.values():
            self.inside[visit.scope].append(visit)
            for arrival in visit.arrivals:
                self.caused[arrival.source].append(visit)

    def of(self, visit: Visit) -> list[Visit]:
        """What the visit caused or contains, directly."""
        return self.caused[visit.number] + self.inside[visit.number]

    def all_of(self, visit: Visit) -> dict[int, Visit]:
        found: dict[int, Visit] = {}
        unseen = self.of(visit)
        while unseen:
            if (effect := unseen.pop()).number not in found:
                found[effect.number] = effect
                unseen += self.of(effect)
        return found
