"""An agent's question, in words for the person who answers it."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from bpm.kernel.state import Question
from bpm.kernel.values import Json, dumps


def in_words(question: Question | None) -> tuple[str, str]:
    """An explanation, and the agent's own words."""
    if question is None:
        return _(
            "The AI agent's question may hold details that are hidden from you. "
            "An admin can give it to someone else."
        ), ""
    if question.arguments is None:
        return _("The AI agent asks:"), question.text
    explanation = _("The AI agent wants to use “%(tool)s”. If you approve, exactly this is done.")
    return explanation % {"tool": question.tool}, "\n".join(_lines("", question.arguments))


def _lines(path: str, value: Json) -> Iterator[str]:
    if value and isinstance(value, dict | list):
        for key, entry in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _lines(f"{path} / {_plain(key)}" if path else _plain(key), entry)
    elif path:
        yield f"{path}: {_plain(value)}"


def _plain(value: Json) -> str:
    """A line break or a direction mark is spelled out, so that it cannot fake another line."""
    text = value if isinstance(value, str) else dumps(value).decode()
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
