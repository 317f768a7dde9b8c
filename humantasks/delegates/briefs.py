"""What an agent or a skill is told of a task, and what it may hand back."""

from dataclasses import dataclass

from bpm.kernel.values import Variables
from humantasks import hiding
from humantasks.rules import field_rights
from humantasks.seen import SeenTask


@dataclass(frozen=True, slots=True)
class Brief:
    task: SeenTask
    """As the lender sees it, so that a delegate learns nothing that they could not."""
    note: str
    """What the lender asked for."""

    @property
    def variables(self) -> Variables:
        """With a forEach's `item` and `index`, unless they would tell something hidden."""
        instance = self.task.instance
        run, variables = instance.run, instance.variables
        names = run.names(run.visit(self.task.record.visit))
        loops = {n.id: each.items for n in self.task.node.lineage() if (each := n.config.for_each)}
        if loops and not hiding.telling(loops, instance.hidden):
            variables |= {name: names[name] for name in ("item", "index") if name in names}
        return variables

    @property
    def writable(self) -> list[str]:
        instance = self.task.instance
        editable = field_rights.editable(instance.published.graph, self.task.record)
        names = instance.variables if editable is None else editable
        return [name for name in names if name not in instance.hidden]
