"""When a tenant works. Its time zone is on the tenant itself."""

from datetime import date, time, timedelta

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from bpm.tenants.models.base import Stamped

MIDNIGHT = time()
MAX_PERIOD_DAYS = 366


class WorkingCalendar(Stamped):
    weekdays = models.CharField(_("working days"), max_length=7, default="12345")
    """One digit for each. Monday is 1."""
    opens = models.TimeField(_("work starts"), default=time(9))
    closes = models.TimeField(
        _("work ends"), default=time(17), help_text=_("00:00 is the end of the day.")
    )
    break_starts = models.TimeField(_("break starts"), null=True, blank=True)
    break_ends = models.TimeField(_("break ends"), null=True, blank=True)
    country = models.CharField(_("country"), max_length=2, blank=True)
    subdivision = models.CharField(
        _("state or province"),
        max_length=64,
        blank=True,
        help_text=_("Its name or code, such as Bayern or BY. Empty means national holidays only."),
    )

    class Meta(Stamped.Meta):
        verbose_name = verbose_name_plural = _("working calendar")
        constraints = [
            models.UniqueConstraint(fields=["tenant"], name="one_calendar_per_tenant"),
            models.CheckConstraint(condition=~Q(weekdays=""), name="calendar_has_days"),
            models.CheckConstraint(
                condition=Q(opens__lt=F("closes")) | Q(closes=MIDNIGHT),
                name="calendar_has_hours",
                violation_error_message=_("Work must end after it starts, on the same day."),
            ),
            models.CheckConstraint(
                condition=Q(break_starts__isnull=True, break_ends__isnull=True)
                | Q(
                    Q(break_ends__lt=F("closes")) | Q(closes=MIDNIGHT),
                    break_starts__isnull=False,
                    break_ends__isnull=False,
                    break_starts__gt=F("opens"),
                    break_ends__gt=F("break_starts"),
                ),
                name="calendar_break_is_within_hours",
                violation_error_message=_(
                    "A break needs a start and a later end, both inside the working hours."
                ),
            ),
        ]

    def __str__(self) -> str:
        return str(_("Working calendar"))


class SpecialPeriod(Stamped):
    """The company's own days off and extra working days. They win over public holidays."""

    calendar = models.ForeignKey(WorkingCalendar, models.CASCADE, related_name="periods")
    name = models.CharField(_("occasion"), max_length=200)
    first_day = models.DateField(_("first day"))
    last_day = models.DateField(
        _("last day"), null=True, blank=True, help_text=_("Leave this empty for a single day.")
    )
    is_worked = models.BooleanField(
        _("kind"), default=False, choices=[(False, _("Day off")), (True, _("Working day"))]
    )

    class Meta(Stamped.Meta):
        verbose_name = _("special day")
        verbose_name_plural = _("your own days off and extra working days")
        ordering = ["first_day"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.first_day and not 0 < self._length() <= MAX_PERIOD_DAYS:
            message = _("The last day must be on or after the first, and within a year of it.")
            raise ValidationError({"last_day": message})

    def days(self) -> list[date]:
        return [self.first_day + timedelta(days=n) for n in range(self._length())]

    def _length(self) -> int:
        return ((self.last_day or self.first_day) - self.first_day).days + 1
