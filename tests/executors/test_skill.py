from decimal import Decimal

import pytest
from django.apps import apps
from django.core.exceptions import ImproperlyConfigured

from bpm import skills
from bpm.executors.base import Attempt, executor_for
from bpm.kernel.document import Activity
from bpm.kernel.errors import WorkFailed
from bpm.skills import skill


@pytest.fixture(autouse=True)
def no_skills(monkeypatch):
    monkeypatch.setattr(skills, "_skills", {})


def task(**inputs):
    return {"taskMode": "SKILLS", "skillId": "price", "config": {"inputs": inputs}}


def test_what_a_skill_returns_is_its_output_and_becomes_variables(perform):
    skill("price")(lambda net: {"gross": net + 1, "rate": 0.1})

    result = perform(task(net="amount * 2"), {"amount": Decimal("0.15")})

    assert result.output == result.variables == {"gross": Decimal("1.3"), "rate": Decimal("0.1")}


def test_an_inline_skill_cannot_change_the_variables_in_place():
    skill("price", inline=True)(lambda lines: lines[0].clear())
    activity = Activity(activityId="work", activityType="TASK", **task(lines="lines"))
    variables = {"lines": [{"item": "desk"}]}
    executor = executor_for(activity)

    result = executor.run(executor.prepare(activity, variables), Attempt(1, "one", "work", "k", 1))

    assert executor.inline(activity)
    assert result.variables == {}
    assert variables == {"lines": [{"item": "desk"}]}


def test_a_skill_may_ask_for_its_attempt(perform):
    @skill("price")
    def price(this: Attempt, again: "Attempt"):
        return {"key": this.idempotency_key, "number": again.number}

    assert perform(task(), {}).output == {"key": "key-1", "number": 1}


@pytest.mark.parametrize(
    ("returned", "cause"), [(5, "must return a dict"), ({"tags": {1}}, "set, which is not JSON")]
)
def test_a_result_that_is_not_variables_fails_the_attempt(perform, returned, cause):
    skill("price")(lambda: returned)

    with pytest.raises(WorkFailed, match=cause):
        perform(task(), {})


def test_a_worker_without_the_skill_says_how_to_load_it(perform):
    with pytest.raises(WorkFailed, match=r"'price' is not loaded.*OODER_SKILLS"):
        perform(task(), {})


def test_two_skills_cannot_share_a_name():
    skill("price")(min)

    with pytest.raises(ValueError, match=r"taken by builtins\.min"):
        skill("price")(max)


def test_a_misspelt_skill_module_stops_the_start(settings):
    settings.OODER_SKILLS = ["no_such_skills"]

    with pytest.raises(ImproperlyConfigured, match="OODER_SKILLS names 'no_such_skills'"):
        apps.get_app_config("executors").ready()
