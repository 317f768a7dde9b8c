import pytest
from django.apps import apps
from django_scopes import ScopeError

from bpm.tenants.models import Membership, Role, TenantOwned
from bpm.tenants.scope import tenant_scope

OWNED = [model for model in apps.get_models() if issubclass(model, TenantOwned)]


@pytest.mark.parametrize("model", OWNED)
def test_a_query_with_no_tenant_in_scope_fails(db, model):
    with pytest.raises(ScopeError):
        list(model._default_manager.all())


def test_none_is_not_a_tenant():
    with pytest.raises(ScopeError):
        tenant_scope(None)


def test_a_query_sees_one_tenant(acme, rival):
    with tenant_scope(acme.id):
        assert Membership.objects.get(username="ann").account.email == "ann@acme.example"


@pytest.mark.parametrize(
    "write",
    [
        Role.save,
        Role.delete,
        lambda role: Role.objects.bulk_create([role]),
        lambda role: Role.objects.bulk_update([role], ["name"]),
    ],
)
def test_a_row_is_written_only_inside_its_own_tenant(acme, rival, write):
    with tenant_scope(rival.id):
        theirs = Role.objects.get(name="auditor")
    with pytest.raises(ScopeError):
        write(theirs)
    with tenant_scope(acme.id), pytest.raises(ScopeError):
        write(theirs)
