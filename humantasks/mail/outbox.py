"""Letters wait here until the mail server has taken them. Each is tried on its own."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from smtplib import SMTPDataError, SMTPRecipientsRefused

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.db.models import QuerySet
from django.utils import timezone
from django_scopes import scopes_disabled

from bpm.kernel.values import Variables
from bpm.runtime.jobs.running import draining
from bpm.tenants.models import Membership
from bpm.tenants.scope import tenant_scope
from humantasks.mail.models import Letter
from humantasks.mail.notes import Note, as_message, in_words_of

logger = logging.getLogger(__name__)

BATCH = 50
LEASE = timedelta(minutes=3)
SHORTEST_WAIT = timedelta(seconds=5)
LONGEST_WAIT = timedelta(minutes=10)
PATIENCE = timedelta(days=3)

composers: dict[str, Callable[[Letter], Note | None]] = {}
"""By kind. Each runs in the reader's tenant, language and zone. None sends nothing."""


def post(kind: str, members: Iterable[Membership], details: Variables | None = None) -> None:
    """Call it in the members' tenant. The letters leave once its transaction has committed."""
    if settings.OODER_MAIL:
        Letter.objects.bulk_create(
            Letter(member=member, kind=kind, details=details or {}) for member in members
        )


def deliver_due() -> datetime | None:
    """A duty. The newest go first, so that a password reset does not wait for a mass mailing."""
    if not settings.OODER_MAIL:
        return None
    with scopes_disabled():
        due = Letter.objects.filter(due_at__lte=timezone.now(), kind__in=list(composers))
        letters = list(due.order_by("-due_at")[:BATCH])
    deliver(letters)
    return timezone.now() if len(letters) == BATCH else None


def deliver(letters: list[Letter]) -> None:
    """Over one connection. Whatever is not sent stays for `deliver_due`."""
    server = get_connection()

    def send(message: EmailMessage) -> None:
        server.open()
        server.send_messages([message])

    try:
        for position, letter in enumerate(letters):
            try:
                if not draining.is_set() and _move(letter, LEASE):
                    _deliver(letter, send)
            except OSError as error:
                logger.warning("The mail server takes no mail, so it will be late: %r", error)
                for waiting in letters[position:]:
                    _put_off(waiting)
                return
    finally:
        with suppress(OSError):
            server.close()


def _deliver(letter: Letter, send: Callable[[EmailMessage], None]) -> None:
    """Raises OSError where the fault is the server's, and not this letter's."""
    try:
        if message := _compose(letter):
            send(message)
    except (SMTPRecipientsRefused, SMTPDataError) as refusal:
        logger.warning("The mail server refused the %s: %r", letter, refusal)
        if not _is_final(refusal):
            _put_off(letter)
            return
    except OSError:
        raise
    except Exception:
        logger.exception("The %s could not be written.", letter)
        _put_off(letter)
        return
    _row(letter).delete()


def _compose(letter: Letter) -> EmailMessage | None:
    with tenant_scope(letter.tenant_id):
        members = Membership.objects.select_related("account", "tenant")
        letter.member = members.get(pk=letter.member_id)
        with in_words_of(letter.member):
            note = composers[letter.kind](letter) if letter.member.is_active else None
            return as_message(letter, note) if note else None


def _is_final(refusal: SMTPRecipientsRefused | SMTPDataError) -> bool:
    if isinstance(refusal, SMTPDataError):
        return refusal.smtp_code >= 500
    return all(code >= 500 for code, _ in refusal.recipients.values())


def _put_off(letter: Letter) -> None:
    """For as long as it has waited already, so the waits double."""
    age = timezone.now() - letter.posted_at
    if age < PATIENCE:
        _move(letter, min(max(age, SHORTEST_WAIT), LONGEST_WAIT))
    elif _row(letter).delete()[0]:
        logger.error("The %s is given up, after %d days.", letter, PATIENCE.days)


def _move(letter: Letter, wait: timedelta) -> bool:
    """False if another sender has taken the letter since it was read."""
    due_at = timezone.now() + wait
    if moved := bool(_row(letter).update(due_at=due_at)):
        letter.due_at = due_at
    return moved


def _row(letter: Letter) -> QuerySet[Letter]:
    with scopes_disabled():
        return Letter.objects.filter(pk=letter.pk, due_at=letter.due_at)
