"""ISO 8601 durations of a fixed length."""

from datetime import timedelta
from functools import lru_cache

import isodate

from bpm.kernel.wording import quote

MAX_DAYS = 36_500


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
