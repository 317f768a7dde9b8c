from uuid import uuid4

from django.db import models

from bpm.tenants.models import TenantOwned


def _path(attachment: "Attachment", _name: str) -> str:
    """Nothing that a person chose is part of it."""
    return f"attachments/{attachment.tenant_id}/{attachment.id}"


class Attachment(TenantOwned):
    id = models.UUIDField(primary_key=True, default=uuid4)
    owner = models.TextField()
    name = models.TextField()
    size = models.PositiveIntegerField()
    content = models.FileField(upload_to=_path)
    expires_at = models.DateTimeField(null=True)
    """Until it is sent with a request."""

    class Meta:
        indexes = [
            models.Index(
                fields=["tenant", "owner"],
                condition=models.Q(expires_at__isnull=False),
                name="attachment_unsent",
            )
        ]

    def __str__(self) -> str:
        return self.name


class Enclosure(TenantOwned):
    """Its owner sent the file with this request. An id that got there otherwise opens nothing."""

    attachment = models.ForeignKey(Attachment, models.CASCADE, related_name="enclosures")
    request_id = models.UUIDField(db_index=True)
    """The instance at the top of a chain of calls, so that all of them share the file."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["attachment", "request_id"], name="enclosed_once")
        ]
