from datetime import datetime, time, timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from bpm.tenants.directory import Caller
from bpm.tenants.forms import colleague_choices, zone_choices
from bpm.tenants.models import Membership

_DAY = forms.DateInput({"type": "date"}, "%Y-%m-%d")
_LONGEST_NOTICE = timedelta(days=3660)


class ProfileForm(forms.ModelForm[Membership]):
    language = forms.ChoiceField(
        label=_("Language"),
        required=False,
        choices=[("", _("The same as my browser")), *settings.LANGUAGES],
    )
    time_zone = forms.ChoiceField(label=_("Time zone"), required=False)

    class Meta:
        model = Membership
        fields = ["language", "time_zone", "wants_mail"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        default = _("The company's (%(zone)s)") % {"zone": self.instance.tenant.time_zone}
        self.fields["time_zone"].choices = [("", default), *zone_choices()]  # type: ignore[attr-defined]


class AbsenceForm(forms.Form):
    """Whole days, in the person's own time zone."""

    substitute = forms.ChoiceField(label=_("Who stands in for you"))
    start = forms.DateField(label=_("First day away"), widget=_DAY, initial=timezone.localdate)
    end = forms.DateField(label=_("Last day away"), widget=_DAY)

    def __init__(self, caller: Caller, data: Any) -> None:
        super().__init__(data)
        colleagues = colleague_choices(caller)
        self.fields["substitute"].choices = [("", _("Choose a colleague")), *colleagues]  # type: ignore[attr-defined]

    def clean_start(self) -> datetime:
        return timezone.make_aware(datetime.combine(self.cleaned_data["start"], time()))

    def clean_end(self) -> datetime:
        day, today = self.cleaned_data["end"], timezone.localdate()
        if not today <= day <= today + _LONGEST_NOTICE:
            raise forms.ValidationError(_("Choose today, or a day in the next ten years."))
        return timezone.make_aware(datetime.combine(day + timedelta(days=1), time()))
