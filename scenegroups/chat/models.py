from uuid import uuid4

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from bpm.runtime.fields import JsonText
from bpm.tenants.models import TenantOwned


class Mode(models.TextChoices):
    WORK = "work", _("Work")
    BUILD = "build", _("Build")
    DESIGN = "design", _("Design")


class Conversation(TenantOwned):
    id = models.UUIDField(primary_key=True, default=uuid4)
    owner = models.TextField()
    mode = models.TextField(choices=Mode)
    title = models.TextField()
    last_said_at = models.DateTimeField(auto_now=True)

    class Meta:
        indexes = [
            models.Index(fields=["tenant", "owner", "last_said_at"], name="conversation_by_owner")
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("conversation", args=[self.pk])


class Turn(TenantOwned):
    """One message. The answer is not copied here: it is read from the flows that it started."""

    instance_id = models.UUIDField(primary_key=True)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="turns")
    said_at = models.DateTimeField(auto_now_add=True)
    message = models.TextField()
    file_name = models.TextField(default="")
    draft = models.TextField(default="")
    """The id of the process that the conversation was about."""
    before = JsonText(null=True)
    """That draft's document when the message was sent."""
    request_id = models.UUIDField(null=True)
    """What the person made of the form that was filled in for them."""

    class Meta:
        ordering = ["said_at"]

    def __str__(self) -> str:
        return self.message
