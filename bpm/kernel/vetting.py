"""Checks the people whom a form names, and notes its files for whoever keeps them."""

from bpm.kernel.errors import Fault, Invalid
from bpm.kernel.run import Run
from bpm.kernel.schema.mentions import ATTACHMENT, mentions
from bpm.kernel.values import Variables


def vet(run: Run, values: Variables, by: str) -> None:
    """What a variable already holds may stay: a colleague who has left, another's file."""
    schema = run.graph.schema
    if not (schema and schema.can_mention):
        return
    faults = []
    for name, value in values.items():
        before = mentions(schema.expanded, {name: run.variables.get(name)})
        held = {(mention.kind, mention.value) for mention in before}
        for mention in mentions(schema.expanded, {name: value}):
            if (mention.kind, mention.value) in held:
                continue
            if mention.kind == ATTACHMENT:
                run.attached.append((by, mention))
            elif not (run.state.unattended or run.host.directory.active(mention.value)):
                faults.append(Fault.worded(mention.place, "Must be an active member."))
    if faults:
        raise Invalid.because(faults)
