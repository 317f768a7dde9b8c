"""Time zones, and instants as people write them."""

from datetime import UTC, datetime, tzinfo
from functools import cache
from zoneinfo import available_timezones

LAST_YEAR = 2199


@cache
def zone_names() -> frozenset[str]:
    # `localtime` is whatever the machine is set to, so two workers could disagree on it.
    return frozenset(available_timezones() - {"localtime"})


def parse_instant(text: str, zone: tzinfo) -> datetime:
    """Read it in `zone` unless it has an offset. The error omits the text, which may be hidden."""
    try:
        written = datetime.fromisoformat(text.strip().upper())
        instant = written.replace(tzinfo=written.tzinfo or zone).astimezone(UTC)
    except (ValueError, OverflowError):
        raise ValueError(
            "is not a date or a time. Write 2030-01-31, 2030-01-31T09:00 or 2030-01-31T09:00+08:00."
        ) from None
    if instant.year > LAST_YEAR:
        raise ValueError(f"is after the year {LAST_YEAR}. Give an earlier time.")
    return instant
