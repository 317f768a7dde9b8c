"""Threads that take jobs straight from the database.

Without Redis they do all the work. Beside an RQ worker they fire the timers, and do whatever has
been left waiting: a lost message, a lapsed lease, a queue held up by a slow call. They send no
messages, so a backlog breeds no duplicates.
"""

import logging
import threading
import time
from datetime import UTC, datetime, timedelta

from django.conf import settings
from django.db import Error, connection

from bpm.runtime.jobs import duties, leases
from bpm.runtime.jobs.leases import JobId
from bpm.runtime.jobs.running import QUEUES, draining, handlers, run_in_background

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.4
PAUSE_AFTER_ERROR_SECONDS = 1
RQ_HEAD_START = timedelta(seconds=1)


class Sweeper(threading.Thread):
    def __init__(self, queue: str, threads: int) -> None:
        super().__init__(name=f"sweeper-{queue}", daemon=True)
        self.bell = threading.Event()
        self._queue = queue
        self._threads = threads
        self._patience = RQ_HEAD_START if queue in settings.RQ_QUEUES else timedelta()
        self._busy: dict[JobId, threading.Thread] = {}

    def run(self) -> None:
        while not draining.is_set():
            try:
                self.bell.wait(self._sweep())
                self.bell.clear()
            except Error as error:
                logger.warning("Cannot look for jobs: %s", error)
                connection.close()
                draining.wait(PAUSE_AFTER_ERROR_SECONDS)
        connection.close()
        for thread in self._busy.copy().values():
            thread.join()

    def _sweep(self) -> float:
        """Start what is due, and say how many seconds to sleep."""
        for job_id, due_at in leases.upcoming(self._queue, handlers, limit=self._threads + 1):
            if (wait := (due_at + self._patience - datetime.now(UTC)).total_seconds()) > 0:
                return min(wait, POLL_SECONDS)
            if job_id not in self._busy and len(self._busy) < self._threads:
                thread = threading.Thread(target=self._work, args=[job_id], daemon=True)
                self._busy[job_id] = thread
                thread.start()
        return POLL_SECONDS

    def _work(self, job_id: JobId) -> None:
        try:
            if not run_in_background(job_id):
                time.sleep(PAUSE_AFTER_ERROR_SECONDS)
        finally:
            del self._busy[job_id]
            self.bell.set()


sweepers: dict[str, Sweeper] = {}
"""Those of this process, by queue."""
_duty_threads: list[threading.Thread] = []


def start_sweeping() -> None:
    for queue, threads in QUEUES.items():
        sweepers[queue] = Sweeper(queue, threads)
        sweepers[queue].start()
    _duty_threads.extend(duties.start_threads())


def drain() -> None:
    """Claim nothing more, and wait for the jobs in hand."""
    draining.set()
    for sweeper in sweepers.values():
        sweeper.bell.set()
    for thread in (*sweepers.values(), *_duty_threads):
        thread.join()
