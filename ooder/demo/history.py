"""The company's month. Everyone acts through the services that the pages call."""

from collections.abc import Iterator
from datetime import timedelta
from importlib.resources import files
from random import Random
from typing import Any

import msgspec
from django.utils import timezone

from bpm.kernel.people import Directory
from bpm.kernel.reading import read_document
from bpm.kernel.vocabulary import HumanMode
from bpm.tenants import substitutions
from bpm.tenants.directory import Caller, cached_directory
from humantasks import services
from humantasks.rules.holding import holds
from humantasks.seen import SeenInstance, SeenTask
from ooder.demo.asking import FORMS, Sample
from ooder.demo.clock import WORKING_HOURS, Story
from ooder.demo.ordering import OrderingService

SEED = 1
REMARK_CHANCE = 0.25
DEED_HOURS, STEP_HOURS = 2, 7
"""The longest that people take over a written deed, and over any other step."""
OUTAGE_HOURS = 0.15


class Deed(msgspec.Struct, forbid_unknown_fields=True):
    by: str
    does: dict[str, Any]
    """The fields of an operation."""
    outage: bool = False
    """Whether the ordering service then fails every retry."""


class Request(msgspec.Struct, forbid_unknown_fields=True, rename="camel"):
    by: str
    asks: Sample
    deeds: list[Deed] = []
    hours_ago: float | None = None
    """In working hours. Such a request waits after its deeds; any other is then approved."""


class Month(msgspec.Struct, forbid_unknown_fields=True):
    """All that happened in one process."""

    remarks: list[str]
    requests: list[Request]


def stories(directory: Directory, service: OrderingService) -> Iterator[Story]:
    yield _away(directory.tenant_id, "ingrid", substitute="kwame", hours_ago=100)
    for process in FORMS:
        document = read_document((files(__package__) / "month" / f"{process}.yaml").read_bytes())
        month = msgspec.convert(document, Month)
        for number, request in enumerate(month.requests):
            chance = Random(f"{SEED} {process} {number}")  # noqa: S311
            telling = _Telling(directory.tenant_id, service, chance, month.remarks)
            yield telling.story(process, request)


def _caller(tenant_id: int, username: str) -> Caller:
    return Caller.of(cached_directory(tenant_id), username)


def _away(tenant_id: int, username: str, substitute: str, hours_ago: float) -> Story:
    yield WORKING_HOURS - hours_ago
    start = timezone.now()
    end = start + timedelta(weeks=4)
    substitutions.arrange(_caller(tenant_id, username), username, substitute, start, end)


class _Telling(msgspec.Struct):
    tenant_id: int
    service: OrderingService
    chance: Random
    remarks: list[str]

    def story(self, process: str, request: Request) -> Story:
        least_age = 1 + DEED_HOURS * len(request.deeds)
        yield WORKING_HOURS - (request.hours_ago or self.chance.uniform(least_age, WORKING_HOURS))
        requester = _caller(self.tenant_id, request.by)
        variables = FORMS[process](requester, request.asks, self.chance)
        instance = services.start(requester, process, variables)
        for deed in request.deeds:
            yield self._pause(DEED_HOURS)
            instance = self._do(instance, deed.by, deed.does)
            if deed.outage:
                self.service.is_down = True
                yield OUTAGE_HOURS
                self.service.is_down = False
        while not request.hours_ago and instance.open_tasks:
            yield self._pause(STEP_HOURS)
            task = self.chance.choice(instance.open_tasks)
            instance = self._do(instance, self._someone_for(task), self._consent(task))

    def _pause(self, longest: float) -> float:
        return self.chance.triangular(0.1, longest, 0.5)

    def _do(self, instance: SeenInstance, username: str, fields: dict[str, Any]) -> SeenInstance:
        """On their task, if they hold one."""
        caller = _caller(self.tenant_id, username)
        for task in SeenInstance(caller, instance.head).open_tasks:
            if task.is_mine:
                return services.operate_on_task(caller, task.id, fields)
        return services.operate_on_instance(caller, instance.id, fields)

    def _someone_for(self, task: SeenTask) -> str:
        """One of those who hold it and are not away."""
        head = task.instance.head
        run = SeenInstance(_caller(self.tenant_id, head.requester), head).run
        directory = run.host.directory
        able = [person for person in directory.people.values() if holds(run, task.record, person)]
        away = [other for one in able for other in directory.principals(one.username, run.now)]
        return self.chance.choice([person.username for person in able if person not in away])

    def _consent(self, task: SeenTask) -> dict[str, Any]:
        if task.human_mode is not HumanMode.APPROVAL:
            return {"operation": "SEND"}
        remark = self.chance.choice(self.remarks) if self.chance.random() < REMARK_CHANCE else ""
        return {"operation": "SEND", "decision": "approve", "comment": remark}
