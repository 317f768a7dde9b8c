"""ISO 8601 durations of a fixed length."""

import re
from datetime import timedelta
from functools import lru_cache

from bpm.kernel.wording import quote

MAX_DAYS = 36_500

_AMOUNT = r"[0-9]{1,12}(?:[.,][0-9]{1,9})?"
_DURATION = re.compile(
    rf"""P(?=.)(?P<calendar>(?:{_AMOUNT}[YM]){{1,2}})?
    (?:(?P<weeks>{_AMOUNT})W)?(?:(?P<days>{_AMOUNT})D)?
    (?:T(?=.)(?:(?P<hours>{_AMOUNT})H)?(?:(?P<minutes>{_AMOUNT})M)?(?:(?P<seconds>{_AMOUNT})S)?)?""",
    re.VERBOSE | re.IGNORECASE,
)
_SECONDS = {"weeks": 604_800, "days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}


@lru_cache(maxsize=1024)
def parse_duration(text: str) -> timedelta:
    parts = _DURATION.fullmatch(text.strip())
    if parts is None:
        raise ValueError(
            f"{quote(text)} is not an ISO 8601 duration. Write PT30S, PT15M, PT4H or P2DT12H."
        )
    if parts["calendar"]:
        raise ValueError(
            f"{quote(text)} counts years or months, whose length varies. "
            "Write days, such as P30D; minutes come after a T, as in PT5M."
        )
    seconds = sum(
        float(parts[unit].replace(",", ".")) * length
        for unit, length in _SECONDS.items()
        if parts[unit]
    )
    if seconds > MAX_DAYS * _SECONDS["days"]:
        raise ValueError(f"{quote(text)} is longer than the limit of {MAX_DAYS:,} days.")
    return timedelta(seconds=seconds)
