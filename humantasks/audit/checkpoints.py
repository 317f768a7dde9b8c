"""A line to keep outside the database, which vouches for all that a journal held at one time.

Seals cannot tell that a request has gone whole, or has been put back as a backup had it.
"""

from datetime import UTC, datetime, timedelta
from hashlib import sha256

from django.utils import timezone

from bpm.kernel.errors import Invalid
from bpm.runtime.models import Chapter

SETTLING = timedelta(minutes=5)
"""An entry has the time at which its command began, so newer ones may not be committed yet."""
_TIME = "%Y%m%dT%H%M%SZ"


def checkpoint() -> str:
    return _as_of((timezone.now() - SETTLING).replace(microsecond=0))


def breach(kept: str) -> str | None:
    """How the journal differs from a checkpoint, if it does."""
    try:
        time, count, _digest = kept.split("-")
        moment, then = datetime.strptime(time, _TIME).replace(tzinfo=UTC), int(count)
    except ValueError:
        raise Invalid("“%(text)s” is not a checkpoint.", text=kept) from None
    if (found := _as_of(moment)) == kept:
        return None
    now = found.split("-")[1]
    return (
        f"The journal up to {moment:%Y-%m-%d %H:%M} UTC is not the one that the checkpoint saw: "
        f"it had {then} entries, and has {now}."
    )


def _as_of(moment: datetime) -> str:
    chapters = Chapter.objects.filter(at__lte=moment).order_by("instance_id", "number")
    digest, count = sha256(), 0
    for seal in chapters.values_list("seal", flat=True).iterator():
        digest.update(seal.encode())
        count += 1
    return f"{moment:{_TIME}}-{count}-{digest.hexdigest()[:32]}"
