"""The settings that several kinds of step have."""

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from humantasks.designer import offers
from humantasks.designer.controls import Control, Either, Option, Section
from humantasks.designer.inputs import Count, Duration, Formula, Pairs, Pick, PickSeveral, Tick

PAIRS = _("One on each line, such as: gross = amount * 1.2")


def who(path: str, label: StrOrPromise, nobody: StrOrPromise) -> Either:
    rule = f"{path}.expression"
    role: list[Control] = [
        Pick(f"{path}.role", _("Role"), needed=True, among=offers.roles),
        Either(
            "where",
            _("From which department"),
            [
                Option("any", _("Any")),
                Option("own", _("The requester's"), fixed={f"{path}.ownDepartment": True}),
                Option(
                    "named",
                    _("A particular one"),
                    [Pick(f"{path}.department", _("Department"), "", True, offers.departments)],
                ),
            ],
        ),
    ]
    level = Count(f"{path}.manager", _("Levels up"), _("1 is their own manager."), True, first=1)
    options = [
        Option("nobody", nobody),
        Option("manager", _("The requester's manager"), [level]),
        Option("role", _("People with a role"), role),
        Option(
            "users",
            _("Particular people"),
            [PickSeveral(f"{path}.users", _("People"), needed=True, among=offers.people)],
        ),
        Option("requester", _("The requester"), fixed={f"{path}.requester": True}),
        Option(
            "field",
            _("Whoever is named in a field"),
            [Pick(rule, _("Field that names them"), needed=True, among=offers.person_fields)],
            when=lambda scene: str(scene.get(rule)) in dict(offers.person_fields(scene)),
        ),
        Option("formula", _("Chosen by a formula"), [Formula(rule, _("Formula"), needed=True)]),
    ]
    return Either(path.rpartition(".")[2], label, options)


COPIES = Section(_("Copies"), [who("config.copyTo", _("Send a copy to"), _("Nobody"))])
OUTPUTS = Pairs("config.outputs", _("Values to keep when it ends"), PAIRS)
INPUTS = Pairs("config.inputs", _("Values to give it"), PAIRS)
MANDATORY = Tick("config.mandatory", _("Nobody may skip this step"))
CRITICAL = Section(
    _("In a scene group"), [Tick("config.critical", _("The group waits for this step"))]
)
WORKING_TIME = Tick("config.workingTime", _("Count working hours only"))
SPLIT = Pick(
    "splitMode",
    _("If several routes leave it"),
    blank=_("As usual for this kind of step"),
    among=[
        ("XOR_SPLIT", _("Take the first that applies")),
        ("OR_SPLIT", _("Take all that apply, at once")),
        ("AND_SPLIT", _("Take all of them, at once")),
        ("SEQUENCE", _("Take all that apply, in order")),
        ("EVENT_SPLIT", _("Go on, and also react to the event")),
    ],
)
JOIN = [
    Pick(
        "joinMode",
        _("If several routes lead here"),
        blank=_("As usual for this kind of step"),
        among=[
            ("OR_JOIN", _("Wait for the branches that were taken")),
            ("AND_JOIN", _("Wait for every branch")),
            ("XOR_JOIN", _("Go on each time one arrives")),
        ],
    ),
    Count("config.quorum", _("Or go on once this many have arrived")),
]
_REPEAT = [
    Formula("config.forEach.items", _("List to go through"), needed=True),
    Tick("config.forEach.parallel", _("All entries at once")),
]
EVERY_STEP = [
    COPIES,
    Section(
        _("Time limit and retries"),
        [
            Duration("config.timeout", _("Give up after"), _("It then needs a route for that.")),
            WORKING_TIME,
            Count("config.maxRetry", _("Retries"), least=0),
            Duration("config.retryDelay", _("Pause before the first retry")),
        ],
    ),
    Section(
        _("Advanced"),
        [
            Either(
                "repeat",
                _("Repeat"),
                [Option("once", _("No")), Option("each", _("For each entry of a list"), _REPEAT)],
            ),
            OUTPUTS,
            MANDATORY,
            SPLIT,
            *JOIN,
        ],
    ),
]
