"""Published versions as the engine reads them: compiled once, and found with no query."""

from collections.abc import Mapping
from dataclasses import dataclass
from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery

from bpm.definitions.models import Version
from bpm.kernel.document import Definition
from bpm.kernel.errors import NotFound
from bpm.kernel.graph import Graph
from bpm.kernel.people import Directory
from bpm.kernel.values import loads
from bpm.tenants.scope import tenant_scope

MAX_COMPILED = 512


@dataclass(frozen=True, slots=True)
class Published:
    id: UUID
    process_def_id: str
    number: int
    graph: Graph


@dataclass(frozen=True, slots=True)
class _Catalogue:
    stamp: int
    version_ids: Mapping[str, UUID]


_catalogues: dict[int, _Catalogue] = {}
_compiled: dict[UUID, Published] = {}


def published(version_id: UUID) -> Published:
    """Call it inside the scope of the version's tenant."""
    return _compiled.get(version_id) or _compile(Version.objects.get(pk=version_id))


def latest(directory: Directory, process_def_id: str) -> Published:
    version_id = current_ids(directory).get(process_def_id)
    if version_id is None:
        raise NotFound("No process is published as “%(process)s”.", process=process_def_id)
    if version := _compiled.get(version_id):
        return version
    with tenant_scope(directory.tenant_id):
        return published(version_id)


def all_latest(directory: Directory) -> list[Published]:
    """Every process's current version, in the order of their ids."""
    found = {pk: _compiled.get(pk) for pk in current_ids(directory).values()}
    if missing := [pk for pk, version in found.items() if version is None]:
        with tenant_scope(directory.tenant_id):
            found |= {row.pk: _compile(row) for row in Version.objects.filter(pk__in=missing)}
    return [version for version in found.values() if version]


def current_ids(directory: Directory) -> Mapping[str, UUID]:
    """The id of each published process's current version."""
    catalogue = _catalogues.get(directory.tenant_id)
    if catalogue is None or catalogue.stamp != directory.stamp:
        with tenant_scope(directory.tenant_id):
            rows = current_rows().values_list("process__process_def_id", "pk", "tenant__stamp")
        if not rows:
            return {}
        # Filed under the stamp that was read with it, so it cannot outlive a rollback.
        catalogue = _Catalogue(rows[0][2], {name: pk for name, pk, _ in sorted(rows)})
        _catalogues[directory.tenant_id] = catalogue
    return catalogue.version_ids


def current_rows() -> QuerySet[Version]:
    newest = Version.objects.filter(process=OuterRef("process")).order_by("-number")
    return Version.objects.filter(number=Subquery(newest.values("number")[:1]))


def _compile(row: Version) -> Published:
    definition = Definition.model_validate(loads(row.runnable))
    version = Published(row.pk, definition.process_def_id, row.number, Graph(definition))
    # Forget the oldest. Copying the keys first makes that safe beside other threads.
    for oldest in list(_compiled)[: 1 - MAX_COMPILED]:
        _compiled.pop(oldest, None)
    _compiled[row.pk] = version
    return version
