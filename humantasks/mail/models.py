from django.db import models
from django.utils import timezone

from bpm.tenants.models import Membership, TenantOwned


class Letter(TenantOwned):
    """A mail that one person is still owed. It is worded when it is sent, and then deleted."""

    member = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    kind = models.TextField()
    details = models.JSONField(default=dict)
    posted_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now, db_index=True)
    """When it may next be tried: while it is being sent, the end of the lease."""

    def __str__(self) -> str:
        return f"{self.kind} for member {self.member_id}"
