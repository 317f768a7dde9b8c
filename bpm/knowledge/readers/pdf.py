import io
import time

from django.utils.translation import gettext as _
from pypdf import PageObject, PdfReader
from pypdf.errors import LimitReachedError

from bpm.knowledge.passages import Section
from bpm.knowledge.readers.base import Reading, Unreadable, check_length

MAX_PAGES = 2000
MAX_PAGE_BYTES = 4 * 1024 * 1024
MAX_SECONDS = 60


def read_pdf(content: bytes) -> Reading:
    try:
        reading = _read(PdfReader(io.BytesIO(content)))
    except Unreadable:
        raise
    except LimitReachedError:
        raise Unreadable(_("It unpacks to far more than a document needs.")) from None
    except Exception as error:  # pypdf lets through whatever its parsers raise.
        raise Unreadable(_("It is damaged, or is not a PDF.")) from error
    if reading.scanned_pages and not reading.sections:
        raise Unreadable(_("It is a scan, with no text. Run text recognition (OCR) on it first."))
    return reading


def _read(pdf: PdfReader) -> Reading:
    # One that only forbids printing or editing opens with the empty password.
    if pdf.is_encrypted and not pdf.decrypt(""):
        raise Unreadable(_("It is encrypted. Save a copy without the password."))
    if len(pdf.pages) > MAX_PAGES:
        raise Unreadable(_("It has more than %(limit)d pages. Split it.") % {"limit": MAX_PAGES})
    reading, characters = Reading([]), 0
    deadline = time.monotonic() + MAX_SECONDS
    for number, page in enumerate(pdf.pages, 1):
        text = _text(page, deadline)
        check_length(characters := characters + len(text))
        if text.strip():
            reading.sections.append(Section(text, page=number))
        elif page.images:
            reading.scanned_pages.append(number)
    return reading


def _text(page: PageObject, deadline: float) -> str:
    def check_time(*_operation: object) -> None:
        if time.monotonic() > deadline:
            raise Unreadable(_("It takes too long to read. Split it."))

    drawing = page.get_contents()
    if drawing is not None and len(drawing.get_data()) > MAX_PAGE_BYTES:
        raise LimitReachedError
    text = page.extract_text(visitor_operand_before=check_time)
    check_time()  # pypdf swallows what is raised inside an embedded form.
    return text
