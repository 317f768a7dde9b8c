"""What a command did that people should hear of. This runs on the write path, with no query."""

from collections import defaultdict
from enum import StrEnum

from django.conf import settings

from bpm.kernel.run import Run
from bpm.kernel.state import Task
from bpm.kernel.values import Variables
from bpm.kernel.vocabulary import Operation, TaskStatus
from bpm.runtime.head import Head

JOB_KIND = QUEUE = "mail"
LONGEST_QUOTE = 2000


class News(StrEnum):
    TASK = "task"
    HANDED_BACK = "handed_back"
    TAKEN_OVER = "taken_over"
    """A late task has passed to its holder's manager."""
    NUDGE = "nudge"
    REMINDER = "reminder"
    OVERDUE = "overdue"
    ESCALATED = "escalated"
    COPY = "copy"
    COMMENT = "comment"
    RESULT = "result"


_CHASING = {"task_reminder": News.REMINDER, "task_overdue": News.OVERDUE}


def add_job(head: Head, run: Run) -> None:
    """One job for the whole command. A process that has involved nobody sends nothing."""
    state = run.state
    if not (settings.OODER_MAIL and (state.last_task or state.children)) or state.unattended:
        return
    deed = _deed(head, run)
    if news := _news(run, deed):
        run.add_job(JOB_KIND, {"news": news, "deed": deed}, queue=QUEUE)


def _deed(head: Head, run: Run) -> Variables:
    """Who gave the command, if a person did, and what they wrote."""
    for name, data in run.events:
        if name == "flow_start" and not head.parent_id:
            return {"by": head.requester}
        if name == "human_operation" and not data.get("via"):
            comment = data["comment"][:LONGEST_QUOTE]
            return {"by": data["by"], "operation": data["operation"], "comment": comment}
    return {}


def _news(run: Run, deed: Variables) -> dict[str, list[int]]:
    """Each kind, with the numbers of the tasks that it is about."""
    news: defaultdict[str, list[int]] = defaultdict(list)
    managers: set[tuple[str, str]] = set()
    for name, data in run.events:
        if name in _CHASING:
            news[_CHASING[name]].append(data["task"])
        elif name == "task_escalated":
            managers.update((data["activityId"], manager) for manager in data["to"])
            if not data["reassigned"]:
                news[News.ESCALATED].append(data["task"])
        elif name == "flow_complete" and _ends_the_request(run):
            news[News.RESULT] = []
    operation = deed.get("operation")
    if operation is Operation.COMMENT:
        news[News.COMMENT] = []
    elif operation is Operation.NUDGE:
        news[News.NUDGE] = list(run.state.tasks)
    for task in run.tasks.values():
        if kind := _news_of(run, task, operation, (task.activity, task.holder) in managers):
            news[kind].append(task.number)
    return news


def _news_of(run: Run, task: Task, operation: Operation | None, escalated: bool) -> News | None:
    if task.status is TaskStatus.COPIED:
        return None if escalated else News.COPY
    if task.status is not TaskStatus.OPEN:
        return None
    if task.opened_at == run.now:
        return News.TAKEN_OVER if escalated else News.TASK
    if task.number in run.reopened:
        if operation is Operation.RELEASE:
            return None  # Called back by its own holder.
        return News.HANDED_BACK if task.draft else News.TASK
    return News.TASK if operation is Operation.RELEASE else None


def _ends_the_request(run: Run) -> bool:
    """Not where a parent takes up the result, or a child has been handed the request."""
    call = run.state.called_by
    return not (call and call.awaited) and all(n != "switch_scene_flow" for n, _ in run.events)
