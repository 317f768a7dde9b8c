"""Changes a draft's rows, for one admin at a time, with undo and redo."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from bpm.definitions import publishing
from bpm.definitions.drafts import Draft, Row
from bpm.definitions.models import Process
from bpm.kernel.errors import Conflict
from bpm.kernel.validation.shape import check_limits
from bpm.kernel.values import Json, clean, dumps, loads
from bpm.tenants.directory import Caller
from humantasks.designer.models import Snapshot

UNDO_STEPS = 50
_YAML_COLUMNS = ("variables", "assignee", "config")


@dataclass
class Desk:
    """A draft, as one admin has it before them."""

    caller: Caller
    process: Process

    @cached_property
    def draft(self) -> Draft:
        return Draft.of_process(self.process)

    @cached_property
    def document(self) -> Json:
        return self.draft.document()

    @contextmanager
    def locked(self, opened: str) -> Iterator["Desk"]:
        """The same draft, if it still has the fingerprint that the page was drawn from."""
        with transaction.atomic():
            publishing.lock_drafts(self.caller)
            process = Process.objects.filter(pk=self.process.pk).first()
            if not process or (desk := Desk(self.caller, process)).draft.fingerprint != opened:
                raise Conflict(
                    _(
                        "Someone changed this draft meanwhile, so your last change was not made. "
                        "This is how it looks now."
                    )
                )
            yield desk

    def save(self, document: Json) -> None:
        check_limits(document)
        draft = self._as_draft(clean(document, _("The process")))
        if draft.fingerprint != self.draft.fingerprint:
            self._snapshots().filter(is_redo=True).delete()
            self._replace(draft, is_redo=False)
            oldest = self._snapshots().values_list("pk", flat=True)[UNDO_STEPS:]
            self._snapshots().filter(pk__in=list(oldest)).delete()

    def can_restore(self, *, is_redo: bool) -> bool:
        last = self._snapshots().filter(is_redo=is_redo).values_list("replaces", flat=True)
        return last.first() == self.draft.fingerprint

    def restore(self, *, is_redo: bool) -> None:
        if not self.can_restore(is_redo=is_redo):
            raise Conflict(_("There is no such change of yours to take back or repeat."))
        snapshot = self._snapshots().filter(is_redo=is_redo)[0]
        snapshot.delete()
        self._replace(Draft(*loads(snapshot.rows)), is_redo=not is_redo)

    def _snapshots(self) -> QuerySet[Snapshot]:
        mine = Snapshot.objects.filter(process=self.process, username=self.caller.username)
        return mine.order_by("-pk")

    def _replace(self, draft: Draft, *, is_redo: bool) -> None:
        Snapshot.objects.create(
            process=self.process,
            username=self.caller.username,
            is_redo=is_redo,
            replaces=draft.fingerprint,
            rows=dumps([self.draft.process, self.draft.guards, self.draft.lists]).decode(),
        )
        draft.write(self.process)
        self.process.save()

    def _as_draft(self, document: Json) -> Draft:
        """Settings that did not change keep their YAML as it was typed, comments included."""
        typed = {
            (column, _owner(part), dumps(part[column])): row[column]
            for row, part in _pairs(self.draft, self.document)
            for column in _YAML_COLUMNS
            if column in row
        }
        document, kept = loads(dumps(document)), []
        for part in _parts(document):
            keys = [(name, _owner(part), dumps(part.get(name))) for name in _YAML_COLUMNS]
            kept.append({key[0]: typed[key] for key in keys if key in typed})
            # Writing YAML is slow, so a cheap value holds the column's place.
            part.update(dict.fromkeys(kept[-1], True))
        draft = Draft.of_document(document)
        for (row, _part), texts in zip(_pairs(draft, document), kept, strict=True):
            row.update(texts)
        return draft


def _owner(part: Json) -> str:
    return str(part.get("activityId") or part.get("swimLaneId"))


def _parts(document: Json) -> list[Json]:
    return [document, *document["swimLanes"], *document["activities"]]


def _pairs(draft: Draft, document: Json) -> Iterator[tuple[Row, Json]]:
    rows = [draft.process, *draft.lists["swim_lanes"], *draft.lists["activities"]]
    return zip(rows, _parts(document), strict=True)
