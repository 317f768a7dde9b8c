"""An event as its sender gives it, and what the sender learns of its fate."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from bpm.kernel.durations import parse_duration
from bpm.kernel.errors import Fault, Invalid
from bpm.kernel.values import Variables, clean, dumps
from bpm.kernel.waits import KEY_RULE, key_from

MAX_PAYLOAD_BYTES = 256 * 1024
DEFAULT_KEEP = timedelta(days=1)
MAX_KEEP = timedelta(days=30)


@dataclass(frozen=True, slots=True)
class Event:
    name: str
    key: str | None
    """None makes it a signal."""
    payload: Variables
    id: str | None = None
    keep_for: timedelta = DEFAULT_KEEP
    sender: str = ""
    depth: int = 0
    """The depth of an instance that it starts: how many led to that one."""


class Fate(StrEnum):
    DELIVERED = "DELIVERED"
    STARTED = "STARTED"
    KEPT = "KEPT"
    DROPPED = "DROPPED"
    BROADCAST = "BROADCAST"
    DUPLICATE = "DUPLICATE"


@dataclass(frozen=True, slots=True)
class Sent:
    status: Fate
    instance_ids: tuple[str, ...] = ()
    """The instance that took a message, or those that the event started."""
    subscribers: int = 0
    """How many waits a signal goes to."""


def event_from(
    name: object, key: object, payload: object, event_id: object = None, keep_for: object = None
) -> Event:
    """Check what comes from outside, the same for every interface."""
    return Event(
        _text(name, "name"),
        None if key is None else _text(key, "correlationKey"),
        _payload({} if payload is None else payload),
        None if event_id is None else _text(event_id, "id"),
        DEFAULT_KEEP if keep_for is None else _keep(keep_for, key),
    )


def _text(value: object, place: str) -> str:
    if (text := key_from(clean(value, place))) is None:
        raise _fault(place, f"Give {KEY_RULE}.")
    return text


def _payload(payload: object) -> Variables:
    if not isinstance(payload, dict):
        raise _fault("payload", "Give an object of names and values.")
    cleaned: Variables = clean(payload, "payload")
    if len(dumps(cleaned)) > MAX_PAYLOAD_BYTES:
        raise _fault("payload", f"It is larger than {MAX_PAYLOAD_BYTES} bytes.")
    return cleaned


def _keep(text: object, key: object) -> timedelta:
    if key is None:
        raise _fault("keepFor", "A signal is never kept. Give a correlationKey, or remove this.")
    try:
        duration = parse_duration(str(text))
    except ValueError as error:
        raise _fault("keepFor", str(error)) from None
    if duration > MAX_KEEP:
        raise _fault("keepFor", f"A message is kept for {MAX_KEEP.days} days at most.")
    return duration


def _fault(place: str, message: str) -> Invalid:
    return Invalid.because([Fault(place, message)])
