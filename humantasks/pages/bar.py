"""The operation bar: a form for each operation that the rights function allows."""

from dataclasses import dataclass

from bpm.kernel.errors import Forbidden, Invalid
from bpm.kernel.vocabulary import Operation
from humantasks.forms.operations import FORMS, OperationForm
from humantasks.rules import rights
from humantasks.seen import SeenInstance, SeenTask


@dataclass(frozen=True, slots=True)
class Group:
    main: OperationForm | None
    others: list[OperationForm]


class Bar:
    def __init__(self, instance: SeenInstance, refused: OperationForm | None = None) -> None:
        """A `refused` form takes the place of the blank one, with its errors and what was typed."""
        self._instance, self._refused = instance, refused
        mine = [task for task in instance.open_tasks if task.is_mine]
        rows = [self._forms(task, whole=False) for task in mine] or [[]]
        # Sent with a task if there is one, so that a page which outlived the task is told so.
        rows[-1] += self._forms(next(iter(mine), None), whole=True)
        self.groups = [_group(forms) for forms in rows if forms]
        # Equal signatures mean that the bar on an open page is still right.
        self.signature = " ".join(form.key for forms in rows for form in forms)

    def _forms(self, task: SeenTask | None, *, whole: bool) -> list[OperationForm]:
        allowed = (task or self._instance).available_operations
        blank = (
            kind(self._instance, task)
            for kind in FORMS
            if kind.operation in allowed
            and kind.suits(task)
            and (kind.operation in rights.ON_INSTANCE) is whole
        )
        refused = self._refused
        return [refused if refused and refused.key == form.key else form for form in blank]


def _group(forms: list[OperationForm]) -> Group:
    main = next((form for form in forms if form.leads), None)
    return Group(main, [form for form in forms if form is not main])


def form_kind(instance: SeenInstance, task: SeenTask | None, name: str) -> type[OperationForm]:
    """The form that was sent. Raises the reason if the bar would not offer it now."""
    if name not in Operation.__members__:
        raise Invalid("There is no such action.")
    record, person = task.record if task else None, instance.caller.person
    if refusal := rights.objection(instance.run, record, person, Operation[name]):
        raise refusal
    for kind in FORMS:
        if kind.operation == name and kind.suits(task):
            return kind
    raise Forbidden("This step does not offer that.")
