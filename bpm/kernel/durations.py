"""ISO 8601 durations of a fixed length."""

import re
from datetime import timedelta
from functools import lru_cache

import isodate

from bpm.kernel.wording import quote

MAX_DAYS = 36_500
MAX_WORKING_DAYS = 730


@lru_cache(maxsize=1024)
def parse_duration(text: str) -> timedelta:
    malformed = f"{quote(text)} is not an ISO 8601 duration. Write PT30S, PT15M, PT4H or P2DT12H."
    out_of_range = f"{quote(text)} is not between no time and {MAX_DAYS:,} days."
    spelled = text.strip().upper()
    # The library would read a bare `PT` as no time at all.
    if not spelled.endswith(tuple("YMWDHS")):
        raise ValueError(malformed)
    try:
        duration = isodate.parse_duration(spelled)
    except ValueError:
        raise ValueError(malformed) from None
    except OverflowError:
        raise ValueError(out_of_range) from None
    if not isinstance(duration, timedelta):
        raise ValueError(
            f"{quote(text)} counts years or months, whose length varies. "
            "Write days, such as P30D; minutes come after a T, as in PT5M."
        )
    if not timedelta(0) <= duration <= timedelta(days=MAX_DAYS):
        raise ValueError(out_of_range)
    return duration


@lru_cache(maxsize=1024)
def parse_working_duration(text: str) -> tuple[float, float, timedelta]:
    """Weeks, days and the rest apart, because a working day is not 24 working hours."""
    whole = parse_duration(text)
    if whole > timedelta(days=MAX_WORKING_DAYS):
        raise ValueError(f"{quote(text)} is over {MAX_WORKING_DAYS} days. Shorten it.")
    weeks, days = (_count(unit, text.upper()) for unit in "WD")
    return weeks, days, whole - timedelta(weeks=weeks, days=days)


def _count(unit: str, text: str) -> float:
    found = re.search(rf"([\d.,]+){unit}", text)
    return float(found[1].replace(",", ".")) if found else 0
