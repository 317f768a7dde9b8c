from django.db import models

from bpm.runtime.models import Instance
from bpm.tenants.models.base import TenantOwned


class Artifact(TenantOwned):
    """A text file that an agent wrote. Its name is a label, and never a path on a disk."""

    instance = models.ForeignKey(Instance, models.CASCADE, related_name="+", db_index=False)
    name = models.TextField()
    content = models.TextField()
    size = models.PositiveIntegerField()
    activity_id = models.TextField()
    """Of the agent that wrote it last."""
    changed_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["instance", "name"], name="artifact_name")]

    def __str__(self) -> str:
        return self.name


class Receipt(TenantOwned):
    """Commits with a change to a file, so that the same call is not carried out twice."""

    instance = models.ForeignKey(Instance, models.CASCADE, related_name="+", db_index=False)
    key = models.TextField()
    change = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["instance", "key"], name="receipt_key")]
