"""The design system's template tags."""

from functools import cache

from django import template
from lucide.templatetags.lucide import lucide

register = template.Library()


@register.simple_tag
@cache
def icon(name: str, size: int = 16) -> str:
    """Decoration only: the words beside it carry the meaning."""
    svg: str = lucide(name, size=size, aria_hidden="true")
    return svg


@register.filter
def initials(name: str) -> str:
    return "".join(word[0] for word in name.split()[:2]).upper()
