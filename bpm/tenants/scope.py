"""Which tenant the running code acts for."""

from contextlib import AbstractContextManager
from typing import cast

from django_scopes import ScopeError, get_scope, scope


def tenant_scope(tenant_id: int) -> AbstractContextManager[None]:
    """Limit every query inside to one tenant."""
    # django-scopes takes None to mean every tenant.
    if not isinstance(tenant_id, int):
        raise ScopeError(f"Expected a tenant's id, found {tenant_id!r}.")
    return cast("AbstractContextManager[None]", scope(tenant=tenant_id))


def writable_tenant(tenant_id: int | None) -> int:
    """The tenant of a row that is being written: the one in scope, and no other."""
    current = get_scope()
    if tenant_id is not None and not current.get("_enabled", True):
        return tenant_id
    in_scope: int | None = current.get("tenant")
    if in_scope is None:
        raise ScopeError("A tenant must be in scope to write this row.")
    if tenant_id not in {None, in_scope}:
        raise ScopeError(f"Tenant {in_scope} is in scope, but the row is tenant {tenant_id}'s.")
    return in_scope
