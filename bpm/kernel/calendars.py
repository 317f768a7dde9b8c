"""When a tenant works, and arithmetic in that time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import islice

from bpm.kernel.durations import parse_working_duration

HORIZON_YEARS = 10
HORIZON = timedelta(days=366 * HORIZON_YEARS)
_TOO_FAR = f"The working calendar has too little working time in the next {HORIZON_YEARS} years."


@dataclass(frozen=True, slots=True)
class Calendar:
    zone: tzinfo = UTC
    weekdays: frozenset[int] = frozenset({1, 2, 3, 4, 5})
    """Monday is 1."""
    hours: tuple[tuple[timedelta, timedelta], ...] = ((timedelta(hours=9), timedelta(hours=17)),)
    """Each stretch of a working day, in order, as the clock shows it since midnight."""
    exceptions: Mapping[date, bool] = field(default_factory=dict)
    """The dates that `weekdays` does not decide, and whether they are worked."""

    def works_on(self, day: date) -> bool:
        return self.exceptions.get(day, day.isoweekday() in self.weekdays)

    def works_at(self, instant: datetime) -> bool:
        day = instant.astimezone(self.zone).date()
        return self.works_on(day) and any(
            opens <= instant < closes for opens, closes in self._stretches(day)
        )

    def add(self, start: datetime, duration: str) -> datetime:
        """The instant, in UTC, an ISO 8601 duration of working time later. Raises ValueError.

        A whole day leads to the same time on the next working day. From outside working hours,
        where there is no such time, it is a day's worth of hours.
        """
        weeks, days, hours = parse_working_duration(duration)
        days += weeks * len(self.weekdays)
        start = start.astimezone(UTC)
        if days >= 1 and self.works_at(start):
            start, days = self._add_days(start, int(days)), days % 1
        day_length = sum((closes - opens for opens, closes in self.hours), timedelta())
        return self._add_hours(start, days * day_length + hours)

    def _add_days(self, start: datetime, days: int) -> datetime:
        local = start.astimezone(self.zone)
        for day in islice(self._working_days(local.date()), days, None):
            return datetime.combine(day, local.time(), self.zone).astimezone(UTC)
        raise ValueError(_TOO_FAR)

    def _add_hours(self, start: datetime, left: timedelta) -> datetime:
        if not left:
            return start
        for day in self._working_days(start.astimezone(self.zone).date()):
            for opens, closes in self._stretches(day):
                since = max(opens, start)
                if left <= closes - since:
                    return since + left
                left -= max(closes - since, timedelta())
        raise ValueError(_TOO_FAR)

    def _working_days(self, first: date) -> Iterator[date]:
        return filter(self.works_on, (first + timedelta(days=n) for n in range(HORIZON.days)))

    def _stretches(self, day: date) -> Iterator[tuple[datetime, datetime]]:
        """In UTC, where a subtraction gives the time that passes even if the clocks change."""
        midnight = datetime.combine(day, time(), self.zone)
        for opens, closes in self.hours:
            yield (midnight + opens).astimezone(UTC), (midnight + closes).astimezone(UTC)
