"""Cutting text into passages, each within one page or under one heading."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

MAX_BYTES = 1200
"""In UTF-8, which makes 200 English words or 400 Chinese characters."""
OVERLAP_BYTES = 200
MAX_HEADING = 200

_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff]")
_BREAKS = [
    re.compile(r"(?<=\n\n)"),
    re.compile(r"(?<=[.!?]\s)|(?<=[\u3002\uff01\uff1f\uff1b])"),
    re.compile(r"(?<=\n)"),
    re.compile(r"(?<=[ \uff0c\u3001])"),
]


@dataclass(frozen=True, slots=True)
class Section:
    text: str
    heading: str = ""
    page: int | None = None


def under_headings(paragraphs: Iterable[tuple[int | None, str]]) -> Iterator[Section]:
    """Each paragraph comes with its level if it is a heading."""
    path: dict[int, str] = {}
    body: list[str] = []
    for level, text in [*paragraphs, (0, "")]:
        if level is None:
            body.append(text)
            continue
        content = "\n\n".join(body).strip()
        if not content and path and level <= max(path):
            content = path[max(path)]  # A rule may be written as a heading with nothing below.
        yield Section(content, " > ".join(path.values()))
        path = {above: title for above, title in path.items() if above < level} | {level: text}
        body = []


def cut(sections: Iterable[Section]) -> Iterator[Section]:
    for section in sections:
        heading = " ".join(_tidy(section.heading).split())[-MAX_HEADING:]
        for text in _packed(_pieces(_tidy(section.text), _BREAKS)):
            if text.strip():
                yield replace(section, text=text.strip(), heading=heading)


def _tidy(text: str) -> str:
    lines = unicodedata.normalize("NFC", text).splitlines()
    spaced = "\n".join(" ".join(_CONTROL.sub("", line).split()) for line in lines)
    return re.sub(r"\n{3,}", "\n\n", spaced).strip()


def _pieces(text: str, breaks: list[re.Pattern[str]]) -> Iterator[str]:
    """Whole paragraphs where they fit, else sentences, lines, words and at last characters."""
    if len(text.encode()) <= MAX_BYTES:
        yield text
    elif breaks:
        for part in breaks[0].split(text):
            yield from _pieces(part, breaks[1:])
    else:
        step = OVERLAP_BYTES // 4
        yield from (text[start : start + step] for start in range(0, len(text), step))


def _packed(pieces: Iterable[str]) -> Iterator[str]:
    """A short last piece is repeated in the next passage, which may depend on it."""
    held: list[bytes] = []
    size = 0
    for piece in map(str.encode, pieces):
        if size + len(piece) > MAX_BYTES:
            yield b"".join(held).decode()
            room = min(OVERLAP_BYTES, MAX_BYTES - len(piece))
            held = held[-1:] if len(held[-1]) <= room else []
            size = sum(map(len, held))
        held.append(piece)
        size += len(piece)
    yield b"".join(held).decode()
