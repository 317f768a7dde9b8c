from collections.abc import Iterator
from itertools import pairwise

from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from bpm.knowledge.passages import Section, under_headings
from bpm.knowledge.readers.base import Reading, Unreadable, check_length


def read_plain(content: bytes) -> Reading:
    return Reading([Section(_decoded(content))])


def read_markdown(content: bytes) -> Reading:
    return Reading(list(under_headings(_paragraphs(_decoded(content).splitlines()))))


def _decoded(content: bytes) -> str:
    refusal = Unreadable(_("It is not UTF-8 text, or holds NUL bytes. Save it as UTF-8."))
    if b"\0" in content:
        raise refusal
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise refusal from None
    check_length(len(text))
    return text


def _paragraphs(lines: list[str]) -> Iterator[tuple[int | None, str]]:
    # The end of front matter would underline its last line as a heading.
    if lines[:1] == ["---"] and "---" in lines[1:]:
        lines[0] = lines[lines.index("---", 1)] = ""
    done = 0
    for token, title in pairwise(MarkdownIt().disable("inline").parse("\n".join(lines))):
        if token.type == "heading_open" and token.map:
            yield None, "\n".join(lines[done : token.map[0]])
            yield int(token.tag[1]), title.content
            done = token.map[1]
    yield None, "\n".join(lines[done:])
