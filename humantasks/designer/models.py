from django.db import models

from bpm.definitions.models import Process
from bpm.tenants.models import TenantOwned


class Snapshot(TenantOwned):
    """A draft that one admin can go back, or forward, to."""

    process = models.ForeignKey(Process, models.CASCADE, related_name="+")
    username = models.CharField(max_length=150)
    is_redo = models.BooleanField()
    replaces = models.CharField(max_length=64)
    """The fingerprint of the only draft that it may replace, so it undoes nobody else's work."""
    rows = models.TextField()

    def __str__(self) -> str:
        return self.replaces
