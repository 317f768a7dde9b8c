"""Looks for misspelt variables where a slip fails in silence: `hide: [salery]` hides nothing."""

from collections.abc import Iterator

from bpm.kernel.document import Definition
from bpm.kernel.validation.review import Review
from bpm.kernel.wording import quote, suggestion

_MOST_NAMES_COMPARED = 100


def doubtful_names(definition: Definition, review: Review) -> Iterator[str]:
    """Warnings, not faults: a script or a skill may write a variable that nothing declares."""
    known = set((definition.variables or {}).get("properties", ()))
    for node in review.nodes.values():
        config = node.activity.config
        known.update(config.assign, config.outputs, config.form.edit)
    unknown = [
        (node.place.at("config", path), name)
        for node in review.nodes.values()
        for path, names in (
            ("form.hide", node.activity.config.form.hide),
            ("approves", node.activity.config.approves or ()),
        )
        for name in names
        if name not in known
    ]
    for place, name in unknown[:_MOST_NAMES_COMPARED]:
        if mend := suggestion(name, known):
            yield f"{place}: No variable {quote(name)} is declared.{mend}"
