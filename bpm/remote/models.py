from django.db import models

from bpm.tenants.models.base import TenantOwned


class IncomingCall(TenantOwned):
    """What another server has asked under one key. Its start and its cancellation lock this row,
    so they may arrive in either order."""

    username = models.TextField()
    key = models.TextField()
    instance_id = models.UUIDField(null=True)
    cancelled = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["tenant", "username", "key"], name="incoming_call_key")
        ]

    def __str__(self) -> str:
        return self.key
