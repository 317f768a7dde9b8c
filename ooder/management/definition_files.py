"""Definitions named on the command line."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path

from bpm import skills
from bpm.executors.base import work_faults
from bpm.kernel.document import Definition
from bpm.kernel.errors import Fault, Invalid
from bpm.kernel.lines import Lines
from bpm.kernel.reading import read_document
from bpm.kernel.validation import Known, Warn, validate
from bpm.kernel.values import MAX_BYTES, Json
from bpm.kernel.wording import quote
from ooder.management.files import read_file


@dataclass(frozen=True, slots=True)
class DefinitionFile:
    """Each of its faults starts with `FILE:LINE:`, which editors and terminals can follow."""

    path: Path
    data: bytes
    document: dict[str, Json]

    @classmethod
    def read(cls, path: Path) -> "DefinitionFile":
        data = read_file(path, MAX_BYTES)
        try:
            return cls(path, data, read_document(data))
        except Invalid as refusal:
            raise Invalid.because([Fault(str(path), str(refusal))]) from None

    @property
    def is_scene_group(self) -> bool:
        return bool(self.document.get("sceneGroupId") or self.document.get("humanPolicy"))

    def checked(
        self,
        warn: Warn,
        processes: Container[str] | None = None,
        groups: Container[str] | None = None,
    ) -> Definition:
        known = Known(
            skills=skills.registered(),
            processes=processes,
            scene_groups=groups,
            to_add_a_process="Give its file after --with",
            work_faults=work_faults,
        )
        try:
            return validate(self.document, known, lambda text: warn(f"{self.path}: {text}"))
        except Invalid as refusal:
            lines = Lines(self.data)
            faults = sorted(refusal.faults, key=lambda fault: lines.of(fault.trail) or 0)
            located = [Fault(self._place(lines.of(each.trail)), str(each)) for each in faults]
            raise Invalid.because(located) from None

    def _place(self, line: int | None) -> str:
        return f"{self.path}:{line}" if line else str(self.path)


def read_definitions(paths: Sequence[Path], warn: Warn) -> dict[str, Definition]:
    """Definitions that may name one another and no other process, by their ids."""
    files: dict[str, DefinitionFile] = {}
    for path in paths:
        file = DefinitionFile.read(path)
        key = str(file.document.get("processDefId", file.document.get("sceneGroupId")))
        if files.setdefault(key, file).document != file.document:
            message = f"{files[key].path} defines {quote(key)} too. Give only one of them."
            raise Invalid.because([Fault(str(path), message)])
    groups = {key for key, file in files.items() if file.is_scene_group}
    definitions = [file.checked(warn, files.keys() - groups, groups) for file in files.values()]
    return {definition.process_def_id: definition for definition in definitions}
