"""One draft for each person and form. Nobody else can read it."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import QuerySet
from django.http import QueryDict
from django.urls import reverse
from django.utils import timezone
from django_scopes import scopes_disabled

from bpm.tenants.directory import Caller
from bpm.tenants.scope import tenant_scope
from humantasks.attachments import services as attachments
from humantasks.drafts.models import FormDraft

KEPT = timedelta(days=30)


@dataclass(frozen=True, slots=True)
class Slot:
    caller: Caller
    subject: str

    @classmethod
    def of_new(cls, caller: Caller, process_def_id: str) -> "Slot":
        return cls(caller, f"new/{process_def_id}")

    @classmethod
    def of_task(cls, caller: Caller, task_id: str) -> "Slot":
        return cls(caller, f"tasks/{task_id}")

    @property
    def url(self) -> str:
        return reverse("draft", args=self.subject.split("/", 1))

    def read(self) -> QueryDict:
        with tenant_scope(self.caller.tenant_id):
            return QueryDict(self._rows().values_list("typed", flat=True).first())

    def save(self, typed: QueryDict) -> None:
        until, kept = timezone.now() + KEPT, typed.copy()
        kept.pop("csrfmiddlewaretoken", None)
        with tenant_scope(self.caller.tenant_id):
            FormDraft.objects.update_or_create(
                {"typed": kept.urlencode(), "expires_at": until},
                owner=self.caller.username,
                subject=self.subject,
            )
            texts = (text for _name, texts in kept.lists() for text in texts)
            attachments.keep(self.caller, texts, until)

    def discard(self) -> None:
        with tenant_scope(self.caller.tenant_id):
            self._rows().delete()

    def _rows(self) -> QuerySet[FormDraft]:
        return FormDraft.objects.filter(owner=self.caller.username, subject=self.subject)


def purge_expired() -> None:
    with scopes_disabled():
        FormDraft.objects.filter(expires_at__lte=timezone.now()).delete()
