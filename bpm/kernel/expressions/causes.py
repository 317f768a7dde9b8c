"""Why an expression fails, before it is known which expression that is."""

from collections.abc import Collection

from bpm.kernel.errors import ExpressionError
from bpm.kernel.wording import quote, suggestion


class Cause(Exception):
    def within(self, source: str) -> ExpressionError:
        return ExpressionError(f"In {quote(source)}: {self}")


class Missing(Cause):
    """A variable, key or position is not there. `default()` catches it, so it is worded late."""

    def __init__(self, kind: str, name: object, known: Collection[str] = ()) -> None:
        self.kind, self.name, self.known = kind, name, known

    def __str__(self) -> str:
        return (
            f"there is no {self.kind} {quote(self.name)}.{suggestion(str(self.name), self.known)}"
        )
