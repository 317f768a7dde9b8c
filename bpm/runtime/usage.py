from uuid import UUID

from django.db.models import Count

from bpm.runtime.models import Instance


def running_by_version(process_def_id: str) -> dict[UUID, int]:
    running = Instance.objects.filter(process_def_id=process_def_id, ended_at=None)
    return dict(running.order_by().values_list("version").annotate(Count("pk")))
