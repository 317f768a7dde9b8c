"""The step that an agent does, and the settings that it shares with its process."""

from dataclasses import replace

from django import forms
from django.utils.translation import gettext_lazy as _

from bpm.kernel.values import Json
from humantasks.designer import offers
from humantasks.designer.agent_answers import ANSWER, OTHER_OUTPUTS
from humantasks.designer.agent_tools import tools
from humantasks.designer.controls import Control, Scene, Section, Value
from humantasks.designer.inputs import Amount, Count, Pairs, Pick, PickSeveral, Template, Tick
from humantasks.designer.kinds import Kind
from humantasks.designer.lenses import Aliased, Share
from humantasks.designer.shared_controls import CRITICAL, EVERY_STEP, INPUTS, OUTPUTS, PAIRS, who


class Prompt(Template):
    def field(self, scene: Scene, stored: Json) -> forms.Field:
        made = super().field(scene, stored)
        made.widget.attrs["rows"] = 6
        return made


def model_settings(at: str, *aliases: str) -> list[Control]:
    model = Value(f"{at}.model", _("Model"), _("A model connection's name, or a model's."))
    return [
        Aliased(model, aliases),
        Template(f"{at}.system", _("Standing instructions"), _("Such as its role and its tone.")),
        Amount(f"{at}.temperature", _("Variety of its answers"), _("The temperature, 0 to 2.")),
        Count(f"{at}.maxSteps", _("Most replies"), most=500),
        Count(f"{at}.tokenBudget", _("Most tokens"), most=10**9),
        Amount(f"{at}.costBudget", _("Highest cost"), _("It needs the model's prices.")),
        Count(f"{at}.contextTokens", _("Most tokens in one prompt"), least=500, most=2_000_000),
    ]


def _is_field(scene: Scene, name: str, source: Json) -> bool:
    return name == source and name in dict(offers.fields(scene))


_MODES = [
    ("HARNESS", _("Tries until its checks pass")),
    ("PROGRESSIVE", _("Makes a plan and follows it")),
]
_SEES = _("It sees only these, and any that you name above in {{ }}.")
_TASK: list[Control] = [
    Aliased(
        Prompt("config.prompt", _("What it should do"), needed=True),
        ("config.message", "config.input"),
    ),
    Pick("llmMode", _("How it works"), among=_MODES, blank=_("Just answers"), usual="single"),
    Share(
        INPUTS.path,
        PickSeveral("given", _("Fields that it is given"), _SEES, among=offers.fields),
        _is_field,
        show=list,
        keep=lambda names: {name: name for name in names},
    ),
]
_OTHER_INPUTS = Share(
    INPUTS.path,
    Pairs("inputs", _("Other values to give it"), PAIRS),
    lambda scene, name, source: not _is_field(scene, name, source),
)
_CHECKS = _("One on each line, such as: Use the scale from 1 to 5. = output.result.risk <= 5")
_SECTIONS = [
    Section("", _TASK),
    Section(_("Tools and knowledge"), [tools("config.tools", may_wait=True), _OTHER_INPUTS]),
    Section(_("Its answer"), ANSWER),
    Section(
        _("Checks"),
        [
            Pairs("config.checks", _("What it is told, and what must hold"), _CHECKS),
            Count("config.maxRounds", _("Most answers to check"), _("Usually 3.")),
        ],
    ),
    Section(
        _("Who it asks"),
        [
            who(
                "config.assignee",
                _("Who answers it and approves its tools"),
                _("The swimlane's people, or else the requester"),
            ),
            Tick("config.allowSelfApproval", _("The requester may approve its tools")),
        ],
    ),
    CRITICAL,
    Section(_("Model and budgets"), model_settings("config", "config.modelName", "config.modelId")),
    *(
        replace(section, controls=[OTHER_OUTPUTS if c is OUTPUTS else c for c in section.controls])
        for section in EVERY_STEP
    ),
]
KINDS = [
    Kind(
        "agent",
        _("AI agent"),
        _("A model reads, looks things up and answers"),
        "sparkles",
        {"activityType": "LLM_AGENT"},
        _SECTIONS,
    )
]
