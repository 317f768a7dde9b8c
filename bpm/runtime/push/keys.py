"""The names of what can be listened for, within one tenant's group."""

from uuid import UUID

INCIDENTS = "incidents"


def group(tenant_id: int) -> str:
    return f"tenant.{tenant_id}"


def instance(instance_id: UUID) -> str:
    return f"instance:{instance_id.hex}"


def person(username: str) -> str:
    return f"person:{username}"


def role(name: str) -> str:
    return f"role:{name}"
