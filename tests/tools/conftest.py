import pytest

from bpm.agents.specs import spelled_out, toolbox_for
from bpm.executors.base import Attempt
from bpm.executors.models import Connection
from bpm.kernel.document import ToolSpec
from bpm.tenants.encryption import Secret
from bpm.tenants.scope import tenant_scope
from tests.agents.conftest import run  # noqa: F401
from tests.executors.conftest import examples, supplier  # noqa: F401


@pytest.fixture
def tools(acme):
    """The tools of one entry of `tools`, by name."""

    def tools(**entry):
        spec = spelled_out(ToolSpec.model_validate(entry))
        return {tool.name: tool for tool in toolbox_for(spec).tools(spec, acme.id)}

    return tools


@pytest.fixture
def attempt(acme):
    return Attempt(acme.id, "one", "ask", "key-1", 1)


@pytest.fixture
def connect(acme):
    def connect(name, address, secret="tiger-lily-42"):
        with tenant_scope(acme.id):
            Connection.objects.create(name=name, base_url=address, secret=Secret.of(secret))

    return connect
