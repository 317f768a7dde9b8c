"""Starting an instance."""

import os
import time
from datetime import UTC, datetime
from hashlib import sha256
from uuid import UUID, uuid5

import msgspec

from bpm.definitions.versions import Published, to_start
from bpm.kernel.commands import Start
from bpm.kernel.errors import Fault, Invalid
from bpm.kernel.people import Directory
from bpm.kernel.state import FORMAT, State
from bpm.kernel.values import Variables, clean
from bpm.kernel.vocabulary import InstanceStatus
from bpm.runtime import writer
from bpm.runtime.head import Head
from bpm.runtime.models import Instance
from bpm.tenants.directory import Caller
from bpm.tenants.scope import tenant_scope

MAX_KEY_LENGTH = 200
_IDEMPOTENT_STARTS = UUID("6f0de7a1-52c4-4b8e-9d63-1c5b0a7e3f42")


class KeyReused(Invalid):
    """The idempotency key has already started another request."""


def start(
    caller: Caller,
    process_def_id: str,
    variables: object = None,
    *,
    business_key: str = "",
    idempotency_key: str = "",
    unattended: bool = False,
    depth: int = 0,
) -> Head:
    """Start the current version. The same key from the same person gives the same instance."""
    values = clean_variables(variables)
    _check_key(business_key, "businessKey")
    _check_key(idempotency_key, "Idempotency-Key")
    tenant_id, username = caller.tenant_id, caller.username
    instance_id, fingerprint = new_id(), ""
    if idempotency_key:
        # The primary key then does the de-duplication, also of two requests at once.
        instance_id = uuid5(_IDEMPOTENT_STARTS, f"{tenant_id}/{username}/{idempotency_key}")
        request = [process_def_id, business_key, values]
        fingerprint = sha256(msgspec.json.encode(request, order="sorted")).hexdigest()

    def new(directory: Directory) -> Head:
        person = Caller.of(directory, username).person
        if fingerprint and _exists(tenant_id, instance_id):
            raise _Repeated
        version = to_start(directory, process_def_id, person)
        refuse_read_only(version, values)
        head = new_head(instance_id, tenant_id, version, username, business_key)
        head.fingerprint, head.state.unattended = fingerprint, unattended
        head.state.depth = depth
        return head

    try:
        return writer.create(tenant_id, new, Start(values), username).head
    except _Repeated:
        head, _ = writer.read(tenant_id, instance_id)
    if head.fingerprint != fingerprint:
        raise KeyReused("This Idempotency-Key was already used for a different request.")
    return head


def new_head(
    instance_id: UUID, tenant_id: int, version: Published, requester: str, business_key: str
) -> Head:
    return Head(
        id=instance_id,
        tenant_id=tenant_id,
        version_id=version.id,
        process_def_id=version.process_def_id,
        started_at=datetime.now(UTC),
        state=State(FORMAT, requester, business_key or str(instance_id)),
        variables={},
        revision=0,
        last_event=0,
        status=InstanceStatus.PENDING,
        requester=requester,
        business_key=business_key,
    )


def new_id() -> UUID:
    """A version 7 UUID: it starts with the time, so new rows land together in every index."""
    bits = time.time_ns() // 1_000_000 << 80 | int.from_bytes(os.urandom(10))
    return UUID(int=bits & ~(0xF << 76 | 0x3 << 62) | 0x7 << 76 | 0x2 << 62)


def clean_variables(variables: object) -> Variables:
    if variables is None:
        return {}
    if not isinstance(variables, dict):
        raise Invalid.because([Fault("variables", "Give an object of names and values.")])
    cleaned: Variables = clean(variables, "variables")
    return cleaned


class _Repeated(Exception):
    pass


def _exists(tenant_id: int, instance_id: UUID) -> bool:
    with tenant_scope(tenant_id):
        return Instance.objects.filter(pk=instance_id).exists()


def _check_key(key: object, place: str) -> None:
    if key != "" and not (isinstance(key, str) and len(clean(key, place)) <= MAX_KEY_LENGTH):
        raise Invalid.because(
            [Fault(place, f"Give a text of at most {MAX_KEY_LENGTH} characters.")]
        )


def refuse_read_only(version: Published, variables: Variables) -> None:
    if version.graph.read_only and (given := version.graph.read_only & variables.keys()):
        message = "The process fills this in, so it cannot be given at the start."
        raise Invalid.because([Fault(name, message) for name in sorted(given)])
