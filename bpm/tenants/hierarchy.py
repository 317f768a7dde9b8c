"""Lines of management."""

from collections.abc import Hashable, Mapping
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)


def in_loops(managers: Mapping[Key, Key | None]) -> set[Key]:
    """Those whose line of managers comes back to themselves. Each person is visited once."""
    first_reached_from: dict[Key, Key] = {}
    looped: set[Key] = set()
    for start in managers:
        person: Key | None = start
        while person is not None and person not in first_reached_from:
            first_reached_from[person] = start
            person = managers.get(person)
        while person is not None and first_reached_from[person] == start and person not in looped:
            looped.add(person)
            person = managers[person]
    return looped
