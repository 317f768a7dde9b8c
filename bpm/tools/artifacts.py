"""The files of one instance. Whoever calls this has checked who may see that instance."""

import unicodedata
from collections.abc import Callable
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from bpm.executors.base import Attempt
from bpm.kernel.errors import WorkFailed
from bpm.kernel.values import Variables
from bpm.kernel.wording import quote
from bpm.runtime.models import Instance
from bpm.tenants.scope import tenant_scope
from bpm.tools.models import Artifact, Receipt

MAX_FILES = 50
MAX_FILE_BYTES = 256 * 1024
MAX_NAME = 200


def files_of(tenant_id: int, instance_id: UUID | str) -> QuerySet[Artifact]:
    """By name. Add `.defer("content")` for a list."""
    with tenant_scope(tenant_id):
        return Artifact.objects.filter(instance_id=instance_id).order_by("name")


def file_named(tenant_id: int, instance_id: UUID | str, name: str) -> Artifact | None:
    return files_of(tenant_id, instance_id).filter(name=name).first()


def change(attempt: Attempt, name: str, rewrite: Callable[[str | None], str | None]) -> Variables:
    """Once for each idempotency key. To `rewrite`, None stands for no file."""
    instance_id, key = attempt.instance_id, attempt.idempotency_key
    with tenant_scope(attempt.tenant_id), transaction.atomic():
        # Agents on parallel branches share the files.
        Instance.objects.select_for_update(of=["self"], no_key=True).only("pk").get(pk=instance_id)
        if receipt := Receipt.objects.filter(instance_id=instance_id, key=key).first():
            return dict(receipt.change)
        file = file_named(attempt.tenant_id, instance_id, name)
        content = rewrite(file.content if file else None)
        if content is None:
            files_of(attempt.tenant_id, instance_id).filter(name=name).delete()
            done = {"name": name, "size": 0, "action": "deleted"}
        else:
            size = _write(file or _new(attempt, name), content, attempt.activity_id)
            done = {"name": name, "size": size, "action": "edited" if file else "created"}
        Receipt.objects.create(instance_id=instance_id, key=key, change=done)
        return done


def _new(attempt: Attempt, name: str) -> Artifact:
    is_plain = "\\" not in name and not any(unicodedata.category(c)[0] == "C" for c in name)
    parts = name.split("/")
    if not (is_plain and len(name) <= MAX_NAME and all(part.strip(". ") for part in parts)):
        raise WorkFailed(
            f"Name the file like “report.md” or “notes/day-1.txt”, in up to {MAX_NAME} characters."
        )
    if files_of(attempt.tenant_id, attempt.instance_id).count() >= MAX_FILES:
        raise WorkFailed(f"There are {MAX_FILES} files already. Delete one first.")
    return Artifact(instance_id=attempt.instance_id, name=name)


def _write(file: Artifact, content: str, activity_id: str) -> int:
    file.content, file.size, file.activity_id = content, len(content.encode()), activity_id
    if file.size > MAX_FILE_BYTES:
        raise WorkFailed(f"{quote(file.name)} would be larger than {MAX_FILE_BYTES} bytes.")
    file.save()
    return file.size
