"""AGENT_EVENT: waiting for a message, a signal or a time, alone or beside a main branch."""

from bpm.kernel import splits, timers
from bpm.kernel.causality import causes
from bpm.kernel.errors import ExpressionError
from bpm.kernel.expressions import evaluate, holds
from bpm.kernel.graph import Node
from bpm.kernel.guards import escalate
from bpm.kernel.routing import finish, send
from bpm.kernel.run import Run
from bpm.kernel.state import JUMP, Alarm, Stage, Subscription, Visit
from bpm.kernel.values import Json
from bpm.kernel.vocabulary import EventMergeMode, EventType, Reason, Trigger, VisitStatus
from bpm.kernel.work import JobKind

MAX_KEY_LENGTH = 200


def begin(run: Run, visit: Visit, node: Node) -> None:
    names = run.names(visit)
    forks = bool(node.edges(Trigger.DONE)) and not visit.forked and visit.index is None
    main = splits.choose(node, Trigger.DONE, names) if forks else []
    if forks and not main:
        message = f"None of the `done` transitions from “{node.name}” holds."
        escalate(run, visit, Reason.NO_MATCH_ESCALATION, message, Stage.START)
        return
    if node.config.event_type is EventType.TIMER:
        run.set_timer(visit, Alarm.EVENT, timers.due_at(run, visit, node))
    else:
        visit.subscription = Subscription(node.config.event_name or "", _key(run, visit, node))
    run.mark(visit, VisitStatus.EVENT_WAITING)
    run.emit("flow_event_register", _description(visit, node))
    if main:
        visit.forked = True
        send(run, visit, main)
    if visit.subscription and not _take_offer(run, visit):
        visit.listening = True
        run.subscriptions[visit.number] = visit.subscription
        if visit.subscription.key is not None:
            visit.job = run.add_job(JobKind.MATCH, {"visit": visit.number})


def accepts(run: Run, visit: Visit, payload: Json) -> bool:
    """Whether the event meets the wait's condition. One that cannot be judged escalates."""
    condition = run.node(visit).config.condition
    try:
        return condition is None or holds(condition, {**run.names(visit), "output": payload})
    except ExpressionError as error:
        escalate(run, visit, Reason.EXPRESSION_ERROR, str(error), Stage.START)
        return False


def fire(run: Run, visit: Visit, payload: Json) -> None:
    run.emit("flow_event_matched", _description(visit, run.node(visit)))
    run.report_step(visit, "event")
    run.release(visit)
    run.mark(visit, VisitStatus.RUNNING)
    finish(run, visit, payload, Trigger.EVENT)


def hook_behind(run: Run, end: Visit) -> Visit | None:
    """The hook whose event branch has come to this END."""
    if not run.node(end).inputs & run.graph.event_branches:
        return None
    path = sorted([end, *causes(run, end.arrivals).values()], key=lambda v: -v.number)
    for arrival in (arrival for visit in path for arrival in visit.arrivals):
        edge = run.graph.edges[arrival.edge]
        if (
            arrival.edge != JUMP
            and edge.trigger is Trigger.EVENT
            and edge.source.edges(Trigger.DONE)
        ):
            return run.visit(arrival.source)
    return None


def joins_back(node: Node) -> bool:
    return node.activity.event_merge_mode is EventMergeMode.JOIN_BACK


def _key(run: Run, visit: Visit, node: Node) -> str | None:
    source = node.config.correlation_key
    if node.config.event_type is EventType.SIGNAL:
        return None
    if source is None:
        return run.state.correlation_key
    key = evaluate(source, run.names(visit))
    if type(key) not in (str, int) or not 0 < len(str(key)) <= MAX_KEY_LENGTH:
        raise ExpressionError(
            f"`{source}` must give a whole number or a text of 1 to {MAX_KEY_LENGTH} characters."
        )
    return str(key)


def _take_offer(run: Run, visit: Visit) -> bool:
    for offer in run.state.offers:
        if (offer.activity, offer.subscription) == (visit.activity, visit.subscription):
            if not accepts(run, visit, offer.payload):
                return visit.escalation is not None
            run.state.offers.remove(offer)
            fire(run, visit, offer.payload)
            return True
    return False


def _description(visit: Visit, node: Node) -> dict[str, Json]:
    return {
        "activityId": node.id,
        "visit": visit.number,
        "eventType": node.config.event_type,
        "eventName": node.config.event_name,
        "dueAt": (visit.timers or {}).get(Alarm.EVENT),
    }
