"""Chasing a task: a reminder, word that it is overdue, and then its holder's manager."""

from bpm.kernel.document import Due
from bpm.kernel.run import Run
from bpm.kernel.state import Task, Visit
from bpm.kernel.vocabulary import TaskStatus
from humantasks.rules import copies, due_dates, holding, seats, successors


def chase(run: Run, visit: Visit) -> None:
    due = run.node(visit).config.due
    for task in seats.seats_of(run, visit):
        if due and task.closed_at is None:
            if task.chase_at and task.chase_at <= run.now:
                _chase(run, visit, task, due)
            due_dates.set_alarm(run, visit, task)


def _chase(run: Run, visit: Visit, task: Task, due: Due) -> None:
    assert task.chase_at
    assert task.due_at
    data = {"activityId": task.activity, "task": task.number, "dueAt": task.due_at}
    if run.now < task.due_at:
        run.emit("task_reminder", data)
        task.chase_at = task.due_at
        return
    escalation_at = due_dates.escalation_at(run, due, task.due_at)
    if task.chase_at <= task.due_at:
        run.emit("task_overdue", data)
    if escalation_at and escalation_at <= run.now:
        task.chase_at = None
        run.emit("task_escalated", data | _escalate(run, visit, task, due))
    else:
        task.chase_at = escalation_at


def _escalate(run: Run, visit: Visit, task: Task, due: Due) -> dict[str, object]:
    directory = run.host.directory
    late = holding.holders(directory, task)
    managers = sorted({m.username for p in late if (m := directory.active(p.manager))})
    if due.reassign and len(managers) == 1 and not successors.unfit(run, task, managers[0]):
        task.due_at = None  # The manager has the full time.
        seats.hand_to(run, visit, task, TaskStatus.OPEN, managers[0], "")
        return {"to": managers, "reassigned": True}
    for manager in managers:
        copies.copy(run, visit, manager)
    return {"to": managers, "reassigned": False}
