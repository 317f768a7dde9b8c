"""A request's variables, as far as the viewer may see them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from humantasks.forms.specs import Spec
from humantasks.seen import SeenInstance

KEY_FACTS = 3
LONGEST_KEY_FACT = 40


@dataclass(frozen=True, slots=True)
class Fact:
    label: str
    text: str


def facts(instance: SeenInstance) -> list[Fact]:
    shown = (Fact(spec.label, spec.show(value)) for spec, value in _values(instance))
    return [fact for fact in shown if fact.text]


def key_facts(instance: SeenInstance) -> list[str]:
    """The first few short ones that the title does not already tell."""
    return list(islice(_short_facts(instance), KEY_FACTS))


def _short_facts(instance: SeenInstance) -> Iterator[str]:
    title = instance.title
    for spec, value in _values(instance):
        if spec.is_long or isinstance(value, list | dict) or value is None or value is False:
            continue
        if isinstance(value, str) and (len(value) > LONGEST_KEY_FACT or value in title):
            continue
        if value is True:
            yield spec.label
        elif spec.currency or spec.choices:
            yield spec.show(value)
        else:
            yield f"{spec.label}: {spec.show(value)}"


def _values(instance: SeenInstance) -> Iterator[tuple[Spec, object]]:
    """The declared ones first, in the schema's order."""
    graph, variables = instance.published.graph, instance.variables
    for name in graph.fields | variables:
        if name in variables:
            yield Spec.of(graph, name), variables[name]
