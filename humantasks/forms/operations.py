"""The forms for a request as a whole, and `FORMS`, which is the operation bar in its order."""

from django.utils.translation import gettext_lazy as _

from bpm.kernel.vocabulary import Operation
from humantasks.forms import moving, sharing
from humantasks.forms.operation import OperationForm


class Hold(OperationForm):
    operation, label, icon = Operation.PAUSE, _("Put on hold"), "pause"
    explanation = _("Nothing happens to the request until it is resumed.")


class Resume(OperationForm):
    operation, label, icon = Operation.RESUME, _("Resume"), "play"
    explanation = _("The request is on hold. It goes on from where it stopped.")
    leads = True


class Cancel(OperationForm):
    operation, label, icon = Operation.TERMINATE, _("Cancel request"), "ban"
    explanation = _("This ends the request for everyone, and cannot be undone.")
    comment_label, needs_comment = _("Reason"), True


class Nudge(OperationForm):
    operation, label, icon = Operation.NUDGE, _("Send a reminder"), "bell"
    explanation = _("Those who have the request now are reminded. You can do this once an hour.")


class Comment(OperationForm):
    """It stands under the timeline, not in the bar."""

    operation, label, icon = Operation.COMMENT, _("Post"), "message-square"
    comment_label, needs_comment = _("Write to everyone on this request"), True


FORMS: list[type[OperationForm]] = [
    moving.Send,
    moving.Advise,
    moving.TryAgain,
    moving.GoOn,
    moving.Withdraw,
    sharing.Recall,
    sharing.Claim,
    moving.SendBack,
    moving.SkipAhead,
    sharing.Consult,
    sharing.HandOver,
    sharing.Reassign,
    sharing.Release,
    sharing.AskAgent,
    sharing.RunTool,
    sharing.AddSigner,
    sharing.RemoveSigner,
    sharing.Copy,
    Resume,
    Nudge,
    Hold,
    Cancel,
]
