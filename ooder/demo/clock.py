"""Lives through the last four weeks in seconds.

This process's clock is set back while it seeds, before it serves anyone. So the engine has no way
to be told the time, and every row of the history is one that it wrote itself.
"""

import heapq
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta

import time_machine

from bpm.kernel.calendars import Calendar
from bpm.runtime.jobs.leases import JobId
from bpm.runtime.jobs.running import handlers, run_job
from bpm.runtime.models import Job

PAST = timedelta(weeks=4)
WORKING_HOURS = 160
"""In any four weeks of the default calendar, so the history is the same whenever it is made."""

Story = Iterator[float]
"""Does something, then yields the working hours until it goes on."""


def set_back() -> time_machine.travel:
    return time_machine.travel(datetime.now(UTC).replace(microsecond=0) - PAST, tick=False)


def live_through(
    stories: Iterable[Story], calendar: Calendar, clock: time_machine.Traveller
) -> None:
    """Interleaves the stories and the jobs of the tenant in scope, from now until `PAST` later."""
    origin = datetime.now(UTC)
    waiting = [(0.0, number, story) for number, story in enumerate(stories)]
    while waiting and waiting[0][0] < WORKING_HOURS:
        hours, number, story = heapq.heappop(waiting)
        _advance(clock, calendar.add(origin, f"PT{round(hours * 3600)}S"))
        if (pause := next(story, None)) is not None:
            heapq.heappush(waiting, (hours + pause, number, story))
    _advance(clock, origin + PAST)


def _advance(clock: time_machine.Traveller, until: datetime) -> None:
    jobs = Job.objects.filter(kind__in=list(handlers), due_at__lte=until).order_by("due_at")
    while job := jobs.first():
        clock.move_to(max(job.due_at, datetime.now(UTC)))
        run_job(JobId(job.instance_id, job.number))
    clock.move_to(until)
