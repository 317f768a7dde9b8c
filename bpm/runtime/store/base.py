from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, NamedTuple
from uuid import UUID

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Field
from msgspec import Struct

from bpm.runtime.head import Head
from bpm.runtime.models import InstancePart


class Lease(NamedTuple):
    """A worker's hold on a job. It is void once the job has been claimed again."""

    job: int
    claims: int


@dataclass(slots=True)
class Changes:
    """All that one command writes. A row is a struct whose fields are named as the columns."""

    head: Head
    stamp: int
    lease: Lease | None
    saved: dict[type[InstancePart], Sequence[Struct]]
    deleted: dict[type[InstancePart], Sequence[int]]

    @property
    def is_new(self) -> bool:
        return self.head.revision == 1


class Store(ABC):
    atomic_flush: ClassVar[bool]
    """Whether `flush` is safe with no transaction or lock round it."""

    def __init__(self, connection: BaseDatabaseWrapper) -> None:
        self.connection = connection

    @abstractmethod
    def load(self, tenant_id: int, instance_id: UUID, *, lock: bool) -> tuple[Head, int] | None:
        """The instance, and its tenant's stamp."""

    @abstractmethod
    def flush(self, changes: Changes) -> bool:
        """Write all, or nothing if the instance, the tenant's stamp or the lease has moved on."""


@cache
def own_fields(model: type[InstancePart]) -> list["Field[Any, Any]"]:
    """The columns that a row brings; its tenant and instance come from the head."""
    return [field for field in model._meta.concrete_fields if not field.is_relation]
