"""Public holidays by country. The library is slow to import, so only its users pay for it."""

import re
from collections.abc import Mapping
from datetime import date
from functools import lru_cache


def countries() -> list[tuple[str, str]]:
    """Each one's ISO code and English name."""
    from holidays.registry import COUNTRIES

    return [(code, re.sub(r"\B(?=[A-Z])", " ", name)) for name, code, *_ in COUNTRIES.values()]


def subdivisions(country: str) -> dict[str, str]:
    """The code of each state or province, by every name that it has."""
    import holidays

    rules = holidays.country_holidays(country)
    return {**rules.subdivisions_aliases, **{code: code for code in rules.subdivisions}}


@lru_cache(maxsize=256)
def official_days(country: str, subdivision: str, years: range) -> Mapping[date, bool]:
    """Holidays (False), and the weekend days that are worked to make up for them (True)."""
    import holidays

    days_off = holidays.country_holidays(country, subdivision or None, years)
    return dict.fromkeys(days_off.weekend_workdays, True) | dict.fromkeys(days_off, False)
