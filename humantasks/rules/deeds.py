"""One operation that the rights function has let through, and how it goes into the history."""

from dataclasses import dataclass

from bpm.kernel.people import Person
from bpm.kernel.run import Run
from bpm.kernel.state import Task, Visit
from bpm.kernel.vocabulary import Mode, Operation, TaskStatus
from humantasks.rules import field_rights, holding, successors
from humantasks.rules.acts import Act, invalid


def report(run: Run, task: Task | None, person: Person, act: Act, **details: object) -> None:
    data = {"operation": act.operation, "by": person.username, "comment": act.comment, **details}
    if task:
        data |= {"activityId": task.activity, "task": task.number}
    run.emit("human_operation", data)


@dataclass(slots=True)
class Deed:
    run: Run
    task: Task
    person: Person
    act: Act
    via: Operation | None = None
    """The delegation whose agent or skill does it in the person's name."""

    @property
    def visit(self) -> Visit:
        return self.run.visit(self.task.visit)

    def report(self, **details: object) -> str:
        """Record who did it and by what right. Gives the absent person whom they acted for."""
        run, task, person = self.run, self.task, self.person
        principal = person if task.closed_at else holding.acting_for(run, task, person)
        absent = principal.username if principal and principal is not person else ""
        if absent:
            details |= {"authority": "substitute", "onBehalfOf": absent}
        elif not principal:
            details["authority"] = "admin"
        elif task.given_by:
            details |= {"authority": "delegate", "givenBy": task.given_by}
        else:
            details["authority"] = "role" if task.role else "assignee"
        if self.via:
            details["via"] = self.via
        report(run, task, person, self.act, **details)
        return absent

    def close(self, **details: object) -> None:
        """The holder is done with the task: record who, how, and what they wrote."""
        run, task, act = self.run, self.task, self.act
        task.on_behalf_of = self.report(decision=task.decision, **details)
        task.actor, task.operation, task.comment = self.person.username, act.operation, act.comment
        field_rights.write(run, self.visit, task, act.variables, task.actor)
        run.set_task(task, TaskStatus.DONE)

    def colleague(self, *, decides: bool = True) -> str:
        """The person named in `to`, who is to join the visit."""
        if self.act.to == self.person.username:
            raise invalid("to", successors.NOT_TO_ONESELF)
        if why := successors.unfit(self.run, self.task, self.act.to or "", decides=decides):
            raise invalid("to", why)
        return self.act.to or ""

    def mode(self, default: Mode, *others: Mode) -> Mode:
        if self.act.mode not in (None, default, *others):
            raise invalid(
                "mode", "Choose one of %(choices)s.", choices=", ".join((default, *others))
            )
        return self.act.mode or default
