"""Writing an agent's events to the journal, under its job's lease.

Events gather until the agent is about to do something outside, and then go in one statement.
"""

from abc import ABC, abstractmethod

from bpm.agents.conversation import Conversation
from bpm.executors.base import Attempt
from bpm.kernel.engine import Command
from bpm.kernel.errors import Conflict
from bpm.kernel.run import Run
from bpm.kernel.state import Task, Visit
from bpm.kernel.values import Json, Variables
from bpm.kernel.vocabulary import InstanceStatus
from bpm.runtime import journal, writer
from bpm.runtime.head import Head
from bpm.runtime.host import DatabaseHost
from bpm.runtime.jobs.leases import Claimed
from bpm.runtime.jobs.running import draining
from bpm.runtime.push import keys
from bpm.runtime.push.doorbell import doorbell

Event = tuple[str, Variables]


class Postponed(Exception):
    """The request is on hold, or this worker is stopping. A later job goes on from here."""


class Checkpoints(ABC):
    streams = True

    def __init__(self, job: Claimed, head: Head, where: Variables, first_event: int) -> None:
        """`where` goes into each event. `first_event` is 0 for a new conversation."""
        self.job = job
        self.where = where
        self.first_event = first_event
        self.conversation = Conversation()
        self._head: Head | None = head
        self._unsaved: list[Event] = []
        if first_event:
            count = head.last_event - first_event + 1
            for event in journal.events_after(head.id, first_event - 1, count):
                if event.data.get("conversation") == first_event:
                    self.conversation.apply(event.name, event.data)

    @abstractmethod
    def holder(self, run: Run) -> Visit | Task | None:
        """What waits for this job."""

    @abstractmethod
    def postpone(self, run: Run) -> None:
        """End this job, so that another follows when the request goes on."""

    def record(self, name: str, /, **data: Json) -> None:
        self.conversation.apply(name, data)
        self._unsaved.append((name, data))

    def save(self, *beginning: Event) -> None:
        """Call before each outside effect. `beginning` is written only if that may go ahead."""

        def go_on(run: Run) -> None:
            if run.state.status is InstanceStatus.SUSPENDED or draining.is_set():
                self.postpone(run)
            else:
                self._emit(run, list(beginning))

        if self.job.id.number in self._write(go_on).dropped_jobs:
            raise Postponed
        for name, data in beginning:
            self.conversation.apply(name, data)

    def save_last(self, then: Command = lambda run: None) -> None:
        self._write(then)

    def attempt(self, call: int) -> Attempt:
        instance_id = str(self.job.id.instance_id)
        key = f"{instance_id}-agent{self.first_event}-{call}"
        return Attempt(self.job.tenant_id, instance_id, self.where["activityId"], key, 1)

    def stream(self, name: str, text: str) -> None:
        if self.streams:
            job, step = self.job, self.conversation.spent.steps + 1
            data = {"processInstId": str(job.id.instance_id), **self.where, "step": step}
            passing = keys.instance(job.id.instance_id), name, data | {"text": text}
            doorbell.say(job.tenant_id, passing)

    def _write(self, then: Command) -> Run:
        job, started = self.job, self.first_event

        def command(run: Run) -> None:
            holder = self.holder(run)
            if not (holder and holder.job == job.id.number):
                raise Conflict("The instance no longer waits for this agent.")
            assert isinstance(run.host, DatabaseHost)
            if self._unsaved and not started:
                holder.conversation = self.first_event = run.host.head.last_event + 1
            self._emit(run, self._unsaved)
            then(run)

        head, self._head = self._head, None
        commit = writer.execute(
            job.tenant_id, job.id.instance_id, command, last_seen=head, lease=job.lease
        )
        self._head, self._unsaved = commit.head, []
        return commit.run

    def _emit(self, run: Run, events: list[Event]) -> None:
        for name, data in events:
            run.emit(name, {**self.where, "conversation": self.first_event, **data})
