"""The parts of a draft, on its process's admin page."""

from typing import Any

from django import forms
from django.db import models

from bpm.definitions.forms import TextArea, YamlArea
from bpm.definitions.models import Activity, GuardConfig, Process, SwimLane, Transition, YamlField
from bpm.tenants.admin_site import TenantInline

TEXT_AREAS: dict[type[Any], dict[str, Any]] = {
    models.TextField: {"form_class": TextArea, "widget": forms.Textarea({"rows": 1})},
    YamlField: {
        "form_class": YamlArea,
        "widget": forms.Textarea({"rows": 4, "class": "yaml", "spellcheck": "false"}),
    },
}


class ActivityInline(TenantInline[Activity, Process]):
    model = Activity
    template = "admin/edit_inline/stacked.html"
    formfield_overrides = TEXT_AREAS
    fields = [
        ("position", "activity_id", "name", "activity_type", "task_mode", "human_mode"),
        ("llm_mode", "event_merge_mode", "skill_id", "swim_lane_id", "split_mode", "join_mode"),
        "config",
    ]


class TransitionInline(TenantInline[Transition, Process]):
    model = Transition
    formfield_overrides = TEXT_AREAS
    fields = [
        "position",
        "source_id",
        "target_id",
        "condition",
        "default",
        "trigger",
        "transition_type",
        "priority",
        "name",
    ]


class SwimLaneInline(TenantInline[SwimLane, Process]):
    model = SwimLane
    formfield_overrides = TEXT_AREAS


class GuardConfigInline(TenantInline[GuardConfig, Process]):
    model = GuardConfig
    extra = 1
    can_delete = False
