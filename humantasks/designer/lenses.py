"""Controls for what is stored in another shape than the one in which it is edited."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace

from django import forms

from bpm.diagrams.drafts import part
from bpm.kernel.values import Json
from humantasks.designer.controls import Control, Fields, Scene, Value


@dataclass(frozen=True)
class Rows:
    """A control for each entry of a list, and one more for a new entry."""

    name: str
    read: Callable[[Scene], list[Json]]
    control: Callable[[int, Json], Control]
    """Given the entry's number and the entry, which is empty if it is the new one."""
    store: Callable[[Scene, list[Json]], None]
    """Called only after a change."""
    paths: Sequence[str] = ()

    def fields(self, scene: Scene, prefix: str) -> Fields:
        for number, row in enumerate(self._rows(scene), 1):
            inner = replace(scene, subject=row)
            yield from self.control(number, row).fields(inner, f"{prefix}{self.name}{number}-")

    def write(self, scene: Scene, prefix: str, form: forms.Form, *, fresh: bool) -> None:
        before = self._rows(scene)
        rows = deepcopy(before)
        for number, row in enumerate(rows, 1):
            inner, name = replace(scene, subject=row), f"{prefix}{self.name}{number}-"
            self.control(number, row).write(inner, name, form, fresh=False)
        if rows != before and not form.errors:
            self.store(scene, rows)

    def _rows(self, scene: Scene) -> list[Json]:
        return [*self.read(scene), {}]


@dataclass(frozen=True)
class Share:
    """Some entries of a mapping. Other controls have the rest."""

    path: str
    control: Value
    owns: Callable[[Scene, str, Json], bool]
    show: Callable[[Json], Json] = dict
    keep: Callable[[Json], Json] = dict
    """These two go from the entries to the control's value, and back."""

    @property
    def paths(self) -> Sequence[str]:
        return [self.path]

    def fields(self, scene: Scene, prefix: str) -> Fields:
        return self.control.fields(self._inner(scene), prefix)

    def write(self, scene: Scene, prefix: str, form: forms.Form, *, fresh: bool) -> None:
        self.control.write(inner := self._inner(scene), prefix, form, fresh=fresh)
        if prefix + self.control.path in form.changed_data:
            own = self.keep(typed) if (typed := inner.get(self.control.path)) else {}
            rest = {
                k: v for k, v in entries(scene, self.path).items() if not self.owns(scene, k, v)
            }
            scene.put(self.path, rest | own or None)

    def _inner(self, scene: Scene) -> Scene:
        own = {k: v for k, v in entries(scene, self.path).items() if self.owns(scene, k, v)}
        return replace(scene, subject={self.control.path: self.show(own)})


def entries(scene: Scene, path: str) -> dict[str, Json]:
    return dict(part({path: scene.get(path)}, path))


@dataclass(frozen=True)
class Aliased:
    """A value that a document may have under another name, where it then stays."""

    control: Value
    aliases: Sequence[str]

    @property
    def paths(self) -> Sequence[str]:
        return [self.control.path, *self.aliases]

    def fields(self, scene: Scene, prefix: str) -> Fields:
        return self._as_stored(scene).fields(scene, prefix)

    def write(self, scene: Scene, prefix: str, form: forms.Form, *, fresh: bool) -> None:
        self._as_stored(scene).write(scene, prefix, form, fresh=fresh)

    def _as_stored(self, scene: Scene) -> Value:
        stored = (path for path in self.paths if scene.get(path) is not None)
        return replace(self.control, path=next(stored, self.control.path))
