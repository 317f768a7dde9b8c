"""What is stored of an event between its sending and its effect."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from bpm.runtime.fields import JsonText
from bpm.tenants.models import TenantOwned


class Message(TenantOwned):
    """A message that nothing has taken yet. Taking it deletes it. Ids give the order of sending."""

    name = models.TextField(_("name"))
    key = models.TextField(_("correlation key"))
    payload = JsonText()
    sender = models.TextField(_("sent by"), default="")
    sent_at = models.DateTimeField(_("sent"))
    expires_at = models.DateTimeField(_("kept until"), db_index=True)

    class Meta:
        verbose_name = _("kept message")
        verbose_name_plural = _("kept messages")
        indexes = [models.Index(fields=["tenant", "name", "key", "id"], name="message_key")]

    def __str__(self) -> str:
        return f"{self.name}: {self.key}"


class Receipt(TenantOwned):
    """The sender's `id` of an event that was accepted."""

    event_id = models.TextField()
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tenant", "event_id"], name="event_id_is_unique")
        ]


class Signal(TenantOwned):
    """A signal that has yet to reach some of its subscribers."""

    id = models.UUIDField(primary_key=True)
    payload = JsonText()
    sender = models.TextField(default="")


class Recipient(TenantOwned):
    """A visit that was waiting when a signal was sent. Waking it deletes the row."""

    signal = models.ForeignKey(Signal, models.DO_NOTHING, related_name="+", db_index=False)
    instance_id = models.UUIDField()
    visit = models.IntegerField()

    class Meta:
        indexes = [models.Index(fields=["signal", "id"], name="recipient_order")]
