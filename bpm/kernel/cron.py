"""Five-field cron expressions, read on the clock of a time zone."""

from datetime import UTC, datetime, time, tzinfo

from cronsim import CronSim, CronSimError

from bpm.kernel.calendars import HORIZON, Calendar
from bpm.kernel.wording import quote

_FIELDS = 5
_MEND = "Write minute, hour, day of month, month and day of week, such as `0 9 * * MON-FRI`."


def check_cron(cron: str) -> None:
    """Raises ValueError."""
    if len(cron.split()) != _FIELDS:
        raise ValueError(f"{quote(cron)} does not have {_FIELDS} fields. {_MEND}")
    try:
        next(CronSim(cron, datetime(2000, 1, 1, tzinfo=UTC)))
    except CronSimError as error:
        raise ValueError(f"{quote(cron)} has a {str(error).lower()}. {_MEND}") from None
    except StopIteration:
        raise ValueError(f"{quote(cron)} names a day that never comes. {_MEND}") from None


def next_occurrence(
    cron: str, zone: tzinfo, after: datetime, calendar: Calendar | None = None
) -> datetime | None:
    """The first one later than `after`, in UTC. With a calendar, on a day that it works."""
    occurrences = CronSim(cron, after.astimezone(zone))
    while local := next(occurrences, None):
        instant = local.astimezone(UTC)
        if calendar and not calendar.works_on(local.date()):
            if instant > after + HORIZON:
                break
            end_of_day = datetime.combine(local.date(), time.max, zone).replace(fold=1)
            occurrences = CronSim(cron, end_of_day)
        # In the hour that clocks repeat, the library offers times of its first pass again.
        elif instant > after:
            return instant
    return None
