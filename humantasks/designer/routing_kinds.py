"""The steps that begin, branch, group and end a process."""

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from bpm.kernel.values import Json
from humantasks.designer import offers
from humantasks.designer import shared_controls as shared
from humantasks.designer.controls import Either, Option, Section, Value
from humantasks.designer.edits import Ids, empty_graph, link
from humantasks.designer.graphs import is_gateway
from humantasks.designer.human_kinds import APPROVAL
from humantasks.designer.inputs import Formula, Pairs, Pick, Template, Tick
from humantasks.designer.kinds import Kind

EVENT = [
    Value("config.eventName", _("Name of the event"), needed=True),
    Formula("config.condition", _("Only if")),
]
SCHEDULE = [
    Value("config.cron", _("Schedule"), _("As cron: 0 9 * * 1 is Mondays at nine."), needed=True),
    Pick("config.timeZone", _("Time zone"), among=offers.time_zones, blank=_("The company's")),
]
_STARTS = Either(
    "starts",
    _("It starts"),
    [
        Option("person", _("When someone sends the form")),
        Option("signal", _("When a signal is sent"), EVENT, {"config.eventType": "signal"}),
        Option("message", _("When a message arrives"), EVENT),
        Option(
            "schedule",
            _("On a schedule"),
            [*SCHEDULE, shared.WORKING_TIME],
            {"config.eventType": "timer"},
            when=lambda scene: scene.get("config.cron"),
        ),
    ],
)
_OUTCOMES = [("approved", _("Approved")), ("rejected", _("Rejected"))]
_END = [
    Pick("config.outcome", _("Outcome"), among=_OUTCOMES, blank=_("As the approvals went")),
    Tick("config.terminate", _("Also stop all other branches")),
]
_DELIVERY = [
    Pick(
        "config.taskStatus",
        _("The group's work is"),
        among=[("partial", _("Partly done")), ("failed", _("Failed"))],
        blank=_("Completed"),
    ),
    Template("config.taskSummary", _("Summary")),
    Formula("config.artifacts", _("List of what it made")),
    Pairs("config.phaseDeliverables", _("For the next round"), shared.PAIRS),
]
_GATEWAY = [Section(_("Advanced"), [shared.SPLIT, *shared.JOIN]), shared.COPIES]


def _join(ids: Ids, mode: str) -> Json:
    return {"activityId": ids.new("meet"), "activityType": "TASK", "joinMode": mode}


def _choice(split: Json, ids: Ids) -> Json:
    join = _join(ids, "OR_JOIN")
    ends = split["activityId"], join["activityId"]
    return {"activities": [split, join], "transitions": [link(*ends), link(*ends, default=True)]}


def _parallel(split: Json, ids: Ids) -> Json:
    # A branch may come to hold a choice that ends early, which an AND_JOIN would wait for.
    join, branches = _join(ids, "OR_JOIN"), [APPROVAL.new_step(ids), APPROVAL.new_step(ids)]
    transitions = []
    for number, branch in enumerate(branches, 1):
        branch["name"] = gettext("Approval %(number)d") % {"number": number}
        key = branch["activityId"]
        transitions += [link(split["activityId"], key), link(key, join["activityId"])]
    return {"activities": [split, *branches, join], "transitions": transitions}


def _group(step: Json, ids: Ids) -> Json:
    inside = empty_graph(ids.new("start"), ids.new("end"))
    return {"activities": [step | {"config": inside}], "transitions": []}


KINDS = [
    Kind(
        "start",
        _("Start"),
        "",
        "play",
        {"activityType": "START"},
        [
            Section("", [_STARTS]),
            shared.COPIES,
            Section(_("Advanced"), [shared.OUTPUTS, shared.SPLIT]),
        ],
    ),
    Kind("meet", _("Branches meet"), "", "merge", {"activityType": "TASK"}, _GATEWAY, is_gateway),
    Kind(
        "choice",
        _("Choice"),
        _("Take one route or another"),
        "split",
        {"activityType": "TASK", "splitMode": "XOR_SPLIT"},
        _GATEWAY,
        lambda step: is_gateway(step) and step.get("splitMode"),
        _choice,
    ),
    Kind(
        "parallel",
        _("In parallel"),
        _("Several steps at once"),
        "git-fork",
        {"activityType": "TASK", "splitMode": "AND_SPLIT"},
        _GATEWAY,
        lambda step: is_gateway(step) and step.get("splitMode") == "AND_SPLIT",
        _parallel,
    ),
    Kind(
        "group",
        _("Group of steps"),
        _("A subprocess, drawn here"),
        "layers",
        {"activityType": "SUBPROCESS"},
        shared.EVERY_STEP,
        surround=_group,
    ),
    Kind(
        "end",
        _("Finish"),
        _("This route ends here"),
        "square",
        {"activityType": "END"},
        [
            Section("", _END),
            Section(_("In a scene group"), _DELIVERY),
            shared.COPIES,
            Section(
                _("Advanced"),
                [
                    Pairs("config.outputs", _("Result"), shared.PAIRS),
                    shared.MANDATORY,
                    *shared.JOIN,
                ],
            ),
        ],
    ),
]
