from collections.abc import Iterator

from django.apps import AppConfig

from bpm.executors.base import checks
from bpm.executors.service import connection_faults
from bpm.kernel.document import Activity
from bpm.kernel.work import REMOTE_QUEUE

THREADS = 4


class RemoteConfig(AppConfig):
    name = "bpm.remote"

    def ready(self) -> None:
        from bpm.remote import jobs
        from bpm.runtime.jobs import running

        running.QUEUES[REMOTE_QUEUE] = THREADS
        running.handlers.update(jobs.HANDLERS)
        checks.append(_engine_faults)


def _engine_faults(activity: Activity, tenant_id: int | None) -> Iterator[tuple[str, str]]:
    if name := activity.config.engine:
        yield from (("engine", fault) for fault in connection_faults(name, tenant_id))
