"""A length of time in one unit that is easy to compare."""

from django.utils.formats import number_format
from django.utils.translation import gettext as _

MINUTE, HOUR, DAY = 60, 60 * 60, 24 * 60 * 60
PRECISION = ((2 * DAY, DAY // 10), (HOUR, HOUR // 10), (MINUTE, MINUTE))
"""From each length up, the seconds that `length` rounds to."""


def length(seconds: float) -> str:
    if seconds < 1:
        return _("under 1 s")
    if round(seconds) < MINUTE:
        return _("%(n)d s") % {"n": round(seconds)}
    if round(seconds / MINUTE) < HOUR / MINUTE:
        return _("%(n)d min") % {"n": round(seconds / MINUTE)}
    pattern, unit = (_("%(n)s h"), HOUR) if seconds < 2 * DAY else (_("%(n)s days"), DAY)
    return pattern % {"n": number_format(f"{round(seconds / unit, 1):g}")}
