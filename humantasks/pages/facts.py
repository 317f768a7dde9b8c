"""A request's variables, as far as the viewer may see them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from django.urls import reverse

from bpm.kernel.schema.mentions import files_in
from bpm.kernel.values import Json
from humantasks.attachments import services as attachments
from humantasks.attachments.models import Attachment
from humantasks.forms.specs import Spec
from humantasks.seen import SeenInstance

KEY_FACTS = 3
LONGEST_KEY_FACT = 40


@dataclass(frozen=True, slots=True)
class Link:
    name: str
    url: str


@dataclass(frozen=True, slots=True)
class Fact:
    label: str
    text: str
    files: Sequence[Link] = ()
    rows: Sequence[Sequence["Fact"]] = ()
    is_number: bool = False


def facts(instance: SeenInstance, but: Collection[str] = ()) -> list[Fact]:
    """`but` names those that a form on the page shows. Their files still need a link."""
    links = links_to(instance, attachments.readable(instance))
    shown = (
        _fact(spec, value, links)
        for spec, value in _values(instance)
        if spec.name not in but or _links(spec, value, links)
    )
    return [fact for fact in shown if fact.text]


def links_to(instance: SeenInstance, files: Mapping[str, Attachment]) -> dict[str, Link]:
    return {
        pk: Link(file.name, reverse("attachment", args=[instance.id, pk]))
        for pk, file in files.items()
    }


def _fact(spec: Spec, value: Json, links: dict[str, Link]) -> Fact:
    text = spec.show(value)
    if spec.columns and spec.holds_rows(value):
        # Also the columns that the schema does not list: an approver sees all that is approved.
        names = [*(column.name for column in spec.columns), *(k for row in value for k in row)]
        columns = [spec.item.part(name) for name in dict.fromkeys(names)]
        rows = [[_cell(column, row.get(column.name), links) for column in columns] for row in value]
        return Fact(spec.label, text, rows=rows)
    return Fact(spec.label, text, _links(spec, value, links))


def _cell(column: Spec, value: Json, links: dict[str, Link]) -> Fact:
    text = column.show(value)
    if column.currency:  # The heading names it, which leaves room on a phone.
        text = text.removeprefix(f"{column.currency} ")
    return Fact(column.heading, text, _links(column, value, links), is_number=column.is_number)


def _links(spec: Spec, value: Json, links: dict[str, Link]) -> list[Link]:
    return [links[pk] for pk in files_in(spec.rules, value) if pk in links]


def key_facts(instance: SeenInstance) -> list[str]:
    """The first few short ones that the title does not already tell."""
    return list(islice(_short_facts(instance), KEY_FACTS))


def _short_facts(instance: SeenInstance) -> Iterator[str]:
    title = instance.title
    for spec, value in _values(instance):
        if spec.is_long or isinstance(value, list | dict) or value is None or value is False:
            continue
        if spec.is_file:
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
            yield Spec.of(graph, name, instance.caller.directory), variables[name]
