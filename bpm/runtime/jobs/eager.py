"""The engine's own short jobs, done by whoever committed them, so that the answer shows them done.

The row stays the truth: what the time slice leaves, or a crash drops, goes to the workers.
"""

import logging
import threading
import time
from collections import deque
from dataclasses import dataclass, field

from django.db import Error

from bpm.kernel.work import Job
from bpm.runtime.jobs import doorbell, leases
from bpm.runtime.jobs.running import TIME_SLICE_SECONDS, Turn, is_eager, run_turn
from bpm.runtime.writer import Commit

logger = logging.getLogger(__name__)

MAX_RESERVED = 20


@dataclass(slots=True)
class _Round:
    """The jobs that follow from one commit. A queue, so that a long chain needs no deep stack."""

    first: Commit
    turn: Turn
    queue: deque[tuple[Commit, Job]] = field(default_factory=deque)


class _Thread(threading.local):
    round: _Round | None = None


_thread = _Thread()


def reserve(jobs: list[Job], nested: bool) -> list[Job]:
    """The jobs to claim in the commit that adds them, so that no worker gets there first."""
    if nested and not _thread.round:
        return []  # The caller's own transaction may outlast a lease.
    return [job for job in jobs if is_eager(job)][:MAX_RESERVED]


def follow(commit: Commit) -> None:
    """Do the commit's eager jobs and all that they lead to, and bring its `head` up to date."""
    added = [(commit, job) for job in commit.run.jobs.values() if is_eager(job)]
    if current := _thread.round:
        current.queue += added
        if commit.head.id == current.first.head.id:
            current.first.head = commit.head
    elif added:
        _thread.round = _Round(commit, Turn(time.monotonic() + TIME_SLICE_SECONDS), deque(added))
        try:
            _work_off(_thread.round)
        except Error as error:  # The command itself is committed, and must not seem to have failed.
            logger.warning("Jobs of %s must wait: %s", commit.head.id, error)
        finally:
            _thread.round = None


def _work_off(current: _Round) -> None:
    turn = current.turn
    while current.queue:
        commit, job = current.queue.popleft()
        job_id = leases.JobId(commit.head.id, job.number)
        held = leases.claimed_in(commit, job) if job.claims else None
        if turn.has_time:
            turn.next_job, turn.last_seen = held or leases.claim(job_id), None
            run_turn(turn)
            continue
        if held:
            leases.hand_back(held)
        doorbell.ring_for(job_id, job.queue)
