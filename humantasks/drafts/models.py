from django.db import models

from bpm.tenants.models import TenantOwned


class FormDraft(TenantOwned):
    owner = models.TextField()
    subject = models.TextField()
    """`new/PROCESS` or `tasks/TASK`."""
    typed = models.TextField()
    """The form as the browser would have sent it, right or wrong."""
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tenant", "owner", "subject"], name="one_draft_each")
        ]
