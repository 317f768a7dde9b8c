import signal

from bpm.runtime.jobs import sweeper


def drain_jobs() -> None:
    """Finish the jobs in hand. A second signal ends the process at once, and their leases lapse."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    sweeper.drain()
