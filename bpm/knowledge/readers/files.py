from pathlib import PurePath

from django.utils.translation import gettext as _

from bpm.knowledge.passages import cut
from bpm.knowledge.readers.base import Reading, Unreadable
from bpm.knowledge.readers.pdf import read_pdf
from bpm.knowledge.readers.text import read_markdown, read_plain
from bpm.knowledge.readers.word import read_word

MAX_MEGABYTES = 20
MAX_BYTES = MAX_MEGABYTES * 1024 * 1024
MAX_PASSAGES = 10_000

_READERS = {
    ".txt": read_plain,
    ".md": read_markdown,
    ".markdown": read_markdown,
    ".pdf": read_pdf,
    ".docx": read_word,
}


def read(name: str, content: bytes) -> Reading:
    """Its sections are passages. Raises `Unreadable`."""
    if not (reader := _READERS.get(PurePath(name).suffix.lower())):
        raise Unreadable(_("Only txt, md, pdf and docx files can be read."))
    if len(content) > MAX_BYTES:
        raise Unreadable(_("It is larger than %(limit)d MB.") % {"limit": MAX_MEGABYTES})
    reading = reader(content)
    passages = list(cut(reading.sections))
    if not passages:
        raise Unreadable(_("It holds no text."))
    if len(passages) > MAX_PASSAGES:
        message = _("It makes more than %(limit)d passages. Split it.")
        raise Unreadable(message % {"limit": MAX_PASSAGES})
    return Reading(passages, reading.scanned_pages)
