"""From a tenant's rows to the kernel's `Calendar`."""

from datetime import date, time, timedelta
from zoneinfo import ZoneInfo

from django.utils import timezone

from bpm.kernel.calendars import HORIZON_YEARS, Calendar
from bpm.tenants.models import SpecialPeriod, WorkingCalendar
from bpm.tenants.public_holidays import official_days

_SPARE_YEARS = 2
"""Holidays are listed for a window of years, which must outlast the process that caches it."""


def load_calendar() -> Calendar:
    """That of the tenant in scope."""
    row = WorkingCalendar.objects.select_related("tenant").get()
    return Calendar(
        ZoneInfo(row.tenant.time_zone),
        frozenset(map(int, row.weekdays)),
        _hours(row),
        _exceptions(row),
    )


def _hours(row: WorkingCalendar) -> tuple[tuple[timedelta, timedelta], ...]:
    opens, closes = _since_midnight(row.opens), _since_midnight(row.closes) or timedelta(days=1)
    if row.break_starts and row.break_ends:
        return (opens, _since_midnight(row.break_starts)), (_since_midnight(row.break_ends), closes)
    return ((opens, closes),)


def _since_midnight(clock: time) -> timedelta:
    return timedelta(hours=clock.hour, minutes=clock.minute, seconds=clock.second)


def _exceptions(row: WorkingCalendar) -> dict[date, bool]:
    exceptions: dict[date, bool] = {}
    if row.country:
        year = timezone.now().year
        years = range(year - _SPARE_YEARS, year + HORIZON_YEARS + _SPARE_YEARS)
        exceptions |= official_days(row.country, row.subdivision, years)
    # Working days come last, so that one can be made within a shutdown.
    for period in SpecialPeriod.objects.order_by("is_worked"):
        exceptions |= dict.fromkeys(period.days(), period.is_worked)
    return exceptions
