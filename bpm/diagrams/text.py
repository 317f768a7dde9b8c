"""Fits text without knowing the reader's font, so every width errs on the wide side."""

import re
from functools import lru_cache
from math import ceil
from unicodedata import category, east_asian_width

_LONGEST = 1000
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_WORD = re.compile(r"[!-\u2e7f]+ ?|.")
"""Chinese has no spaces, and may break after any character."""


def plain(value: object) -> str:
    """On one line."""
    return "" if value is None else printable(" ".join(str(value)[:_LONGEST].split()))


def printable(text: str) -> str:
    """Replaces what XML cannot hold."""
    return _UNPRINTABLE.sub("\ufffd", text)


def width(text: str, size: int) -> int:
    return ceil(sum(map(_ems, text)) * size)


@lru_cache(maxsize=4096)
def wrap(text: str, room: int, size: int, most: int) -> tuple[str, ...]:
    """At most `most` lines, the last with an ellipsis if something was cut."""
    lines = [""]
    for word in _WORD.findall(text):
        for piece in [word] if width(word.rstrip(), size) <= room else word:
            if width((lines[-1] + piece).rstrip(), size) <= room:
                lines[-1] += piece
            elif len(lines) < most:
                lines.append(piece)
            else:
                last = lines.pop() + piece
                while width(last + "…", size) > room:
                    last = last[:-1]
                return (*map(str.rstrip, lines), last.rstrip() + "…")
    return tuple(line.rstrip() for line in lines if line)


@lru_cache(maxsize=4096)
def _ems(character: str) -> float:
    if category(character) in {"Mn", "Cf"}:
        return 0
    if category(character) == "So":
        return 1.3
    if east_asian_width(character) in "WF" or character in "mwMW@%…—жмфшщыюЖМФШЩЫЮ":
        return 1.02
    if character in " fijlrtI.,:;'!|()[]-/":
        return 0.38
    return 0.8 if character.isupper() or category(character) == "Sm" else 0.63
