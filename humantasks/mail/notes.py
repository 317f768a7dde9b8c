"""What a mail says, and the message that says it in text and in HTML."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from email.utils import parseaddr

from django.conf import settings
from django.core.mail import EmailMultiAlternatives
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.text import Truncator

from bpm.tenants.models import Membership
from humantasks.mail.models import Letter

LONGEST_SUBJECT = 150


@dataclass(frozen=True, slots=True)
class Note:
    """All of it is plain text."""

    subject: str
    lead: str
    action: str
    path: str
    """Where the one link leads, on this site."""
    title: str = ""
    facts: Sequence[str] = ()
    quote: str = ""
    quoted: str = ""
    """Who wrote `quote`."""
    footer: str = ""


@contextmanager
def in_words_of(member: Membership) -> Iterator[None]:
    with (
        translation.override(member.language or settings.LANGUAGE_CODE),
        timezone.override(member.time_zone or member.tenant.time_zone),
    ):
        yield


def as_message(letter: Letter, note: Note) -> EmailMultiAlternatives:
    context = {
        "note": note,
        "link": settings.OODER_PUBLIC_URL + note.path,
        "company": letter.member.tenant.name,
        "language": translation.get_language(),
    }
    domain = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2].encode("idna").decode()
    message = EmailMultiAlternatives(
        _one_line(note.subject),
        render_to_string("mail/note.txt", context),
        to=[letter.member.account.email],
        headers={
            # The same on every try, so that a mailbox can drop a repeat after a crash.
            "Message-ID": f"<{letter.pk}.{letter.posted_at:%Y%m%d%H%M%S%f}@{domain}>",
            "Auto-Submitted": "auto-generated",
        },
    )
    message.attach_alternative(render_to_string("mail/note.html", context), "text/html")
    return message


def _one_line(text: str) -> str:
    """No line break, control character, or `=?`, which mail programs would decode."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return Truncator(" ".join(printable.replace("=?", "= ?").split())).chars(LONGEST_SUBJECT)
