"""Bringing a message and a wait together, whichever of them comes first.

A sender looks for waits, and each new wait has a job that looks for kept messages. Both hold the
turn of the name and key while they look, so the second always sees what the first has committed.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from bpm.kernel import waits
from bpm.kernel.commands import EventArrived
from bpm.kernel.errors import Conflict, ExpressionError, Invalid
from bpm.kernel.run import Run
from bpm.kernel.state import Visit
from bpm.messaging import starts, waiting
from bpm.messaging.events import Event, Fate, Sent
from bpm.messaging.locks import take_turn
from bpm.messaging.models import Message
from bpm.runtime.jobs import leases
from bpm.runtime.jobs.leases import Claimed
from bpm.runtime.jobs.running import Turn
from bpm.runtime.models import Subscription

MAX_KEPT_PER_KEY = 1000
_CHUNK = 50


def send(tenant_id: int, event: Event, key: str) -> Sent:
    """Give it to the oldest wait that wants it, else start what it starts, else keep it."""
    take_turn(tenant_id, event.name, key)
    now = timezone.now()
    message = Message(
        name=event.name,
        key=key,
        payload=event.payload,
        sender=event.sender,
        sent_at=now,
        expires_at=now + event.keep_for,
    )
    subscriptions = Subscription.objects.filter(name=event.name, key=key).order_by("since", "pk")
    for instance_id, visit in subscriptions.values_list("instance", "number").iterator(_CHUNK):
        offer = _Offer(visit, _kept(event.name, key), message)
        wanted = waiting.execute_if_wanted(tenant_id, instance_id, offer, event.sender)
        if wanted and offer.taken is message:
            return Sent(Fate.DELIVERED, (str(instance_id),))
    if started := starts.start_processes(tenant_id, event):
        return Sent(Fate.STARTED, started)
    return _keep(message)


def match(job: Claimed, turn: Turn) -> None:
    """A wait has begun: give it the oldest kept message that it wants."""
    instance_id, visit = job.id.instance_id, job.request["visit"]
    name, key = job.request["name"], job.request["key"]
    try:
        with transaction.atomic():
            take_turn(job.tenant_id, name, key)
            waiting.execute_if_wanted(job.tenant_id, instance_id, _Offer(visit, _kept(name, key)))
            leases.discard(job)
    except Invalid as refusal:
        fail_to_match(job, str(refusal))


def fail_to_match(job: Claimed, reason: str) -> None:
    waiting.ask_for_help(job.tenant_id, job.id.instance_id, job.request["visit"], reason)
    leases.discard(job)


@dataclass(slots=True)
class _Offer:
    """A command that lets one wait take the oldest message that meets its condition."""

    visit: int
    kept: QuerySet[Message]
    new: Message | None = None
    taken: Message | None = None

    def __call__(self, run: Run) -> None:
        visit = waiting.listener(run, self.visit)
        # While its own job is still to run, the wait has not seen the older messages.
        is_new_wait = bool(visit.job)
        older = self.kept.iterator(_CHUNK) if is_new_wait else ()
        self.taken = None
        try:
            self.taken = _first_wanted(run, visit, chain(older, [self.new] if self.new else []))
        except ExpressionError as error:
            waits.cannot_judge(run, visit, error)
            return
        if self.taken:
            if self.taken is not self.new:
                Message.objects.filter(pk=self.taken.pk).delete()
            EventArrived(self.visit, self.taken.payload)(run)
        elif is_new_wait and not self.new:
            run.drop_job(visit.job)
            visit.job = 0
        else:
            raise Conflict("The message does not meet the condition.")


def _first_wanted(run: Run, visit: Visit, messages: Iterable[Message]) -> Message | None:
    """A message that cannot be judged is an error only if no other will do."""
    errors = []
    for message in messages:
        try:
            if waits.meets_condition(run, visit, message.payload):
                return message
        except ExpressionError as error:
            errors.append(str(error))
    if errors:
        raise ExpressionError(errors[0])
    return None


def _kept(name: str, key: str) -> QuerySet[Message]:
    return Message.objects.filter(name=name, key=key, expires_at__gt=timezone.now()).order_by("pk")


def _keep(message: Message) -> Sent:
    if message.expires_at <= message.sent_at:
        return Sent(Fate.DROPPED)
    if _kept(message.name, message.key).count() >= MAX_KEPT_PER_KEY:
        raise Invalid(
            "%(limit)d messages “%(name)s” with this key are kept already, which is the limit.",
            limit=MAX_KEPT_PER_KEY,
            name=message.name,
        )
    message.save()
    return Sent(Fate.KEPT)
