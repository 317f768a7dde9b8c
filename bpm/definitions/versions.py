"""Published versions as the engine reads them: compiled once, and found with no query."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery

from bpm.definitions.models import Version
from bpm.kernel.document import Definition
from bpm.kernel.errors import Conflict, Forbidden, NotFound
from bpm.kernel.graph import Graph
from bpm.kernel.people import Directory, Person
from bpm.kernel.values import loads
from bpm.tenants.scope import tenant_scope

MAX_COMPILED = 512


@dataclass(frozen=True, slots=True)
class Published:
    id: UUID
    process_def_id: str
    number: int
    graph: Graph


class Retired(Conflict):
    """The process takes no new requests."""


@dataclass(slots=True)
class _Catalogue:
    stamp: int
    version_ids: dict[str, UUID] = field(default_factory=dict)
    group_ids: dict[str, UUID] = field(default_factory=dict)
    retired: set[str] = field(default_factory=set)
    starters: dict[str, set[tuple[str, str]]] = field(default_factory=dict)
    """For each process that not everyone may start: pairs such as ("role", "finance")."""


_STARTERS = {"person": "username", "role": "name", "department": "name"}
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


def pinned(directory: Directory, group_id: str, number: int) -> Published:
    """The version of a scene group that a process was published with."""
    current = _compiled.get(current_groups(directory)[group_id])
    if current and current.number == number:
        return current
    with tenant_scope(directory.tenant_id):
        rows = Version.objects.filter(process__process_def_id=group_id, number=number)
        return published(rows.values_list("pk", flat=True).get())


def all_latest(directory: Directory) -> list[Published]:
    """Every process's current version, in the order of their ids."""
    found = {pk: _compiled.get(pk) for pk in current_ids(directory).values()}
    if missing := [pk for pk, version in found.items() if version is None]:
        with tenant_scope(directory.tenant_id):
            found |= {row.pk: _compile(row) for row in Version.objects.filter(pk__in=missing)}
    return [version for version in found.values() if version]


def to_start(directory: Directory, process_def_id: str, person: Person | None = None) -> Published:
    """The version for a new request. A message, a schedule or a call gives no `person`."""
    version = latest(directory, process_def_id)
    name = version.graph.definition.name or process_def_id
    if is_retired(directory, process_def_id):
        raise Retired("“%(process)s” is retired, and takes no new requests.", process=name)
    if person and not may_start(directory, process_def_id, person):
        raise Forbidden("You are not among those who may start “%(process)s”.", process=name)
    return version


def open_to(directory: Directory, person: Person) -> list[Published]:
    """The current versions that this person may start."""
    versions = all_latest(directory)
    return [each for each in versions if may_start(directory, each.process_def_id, person)]


def may_start(directory: Directory, process_def_id: str, person: Person) -> bool:
    catalogue = _catalogue(directory)
    if process_def_id in catalogue.retired:
        return False
    starters = catalogue.starters.get(process_def_id)
    return starters is None or (
        ("person", person.username) in starters
        or ("department", person.department) in starters
        or any(("role", role) in starters for role in person.roles)
    )


def is_retired(directory: Directory, process_def_id: str) -> bool:
    return process_def_id in _catalogue(directory).retired


def current_ids(directory: Directory) -> Mapping[str, UUID]:
    """The id of each published process's current version, retired ones too."""
    return _catalogue(directory).version_ids


def current_groups(directory: Directory) -> Mapping[str, UUID]:
    """The same for scene groups, which nobody can start and no list of processes shows."""
    return _catalogue(directory).group_ids


def _catalogue(directory: Directory) -> _Catalogue:
    catalogue = _catalogues.get(directory.tenant_id)
    if catalogue and catalogue.stamp == directory.stamp:
        return catalogue
    with tenant_scope(directory.tenant_id):
        rows = _newest().values_list(
            *("process__process_def_id", "pk", "tenant__stamp", "process__retired"),
            "is_scene_group",
            *(f"process__starters__{kind}__{name}" for kind, name in _STARTERS.items()),
        )
    if not rows:
        return _Catalogue(directory.stamp)
    # Filed under the stamp that was read with it, so it cannot outlive a rollback.
    catalogue = _Catalogue(rows[0][2])
    for process, pk, _, retired, is_group, *names in sorted(rows, key=lambda row: row[0]):
        (catalogue.group_ids if is_group else catalogue.version_ids)[process] = pk
        if retired:
            catalogue.retired.add(process)
        if named := {pair for pair in zip(_STARTERS, names, strict=True) if pair[1]}:
            catalogue.starters.setdefault(process, set()).update(named)
    _catalogues[directory.tenant_id] = catalogue
    return catalogue


def current_rows(*, scene_groups: bool = False) -> QuerySet[Version]:
    return _newest().filter(is_scene_group=scene_groups)


def _newest() -> QuerySet[Version]:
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
