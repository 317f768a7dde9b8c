"""Ready-made processes. They name only roles and connections, so any tenant can publish them."""

from importlib.resources import files
from typing import Any

from bpm.kernel.errors import NotFound
from bpm.kernel.reading import read_document

_FILES = files(__package__)
_SUFFIX = ".yaml"


def names() -> list[str]:
    """Each is also its template's `processDefId`."""
    entries = (entry.name for entry in _FILES.iterdir())
    return sorted(name.removesuffix(_SUFFIX) for name in entries if name.endswith(_SUFFIX))


def read(name: str) -> dict[str, Any]:
    """A copy that the caller may change."""
    if name not in names():
        raise NotFound("There is no template “%(name)s”.", name=name)
    return read_document((_FILES / f"{name}{_SUFFIX}").read_bytes())
