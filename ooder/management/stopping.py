import signal

from bpm.runtime.jobs import sweeper


def die_on_next_signal() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)


def drain_jobs() -> None:
    """Finish the jobs in hand. A second signal ends the process at once, and their leases lapse."""
    die_on_next_signal()
    sweeper.drain()
