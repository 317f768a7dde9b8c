"""Against a real server from the official SDK."""

import socket
import threading
from decimal import Decimal

import anyio
import pytest
import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ListToolsResult, ToolAnnotations

from bpm.kernel.errors import WorkFailed
from bpm.tools.mcp import server, transport
from tests.flows import activity, flow
from tests.live import eventually
from tests.scripted_model import calls


class OneToolAPage(MCPServer):
    async def _handle_list_tools(self, context, params):
        tools, at = await self.list_tools(), int((params and params.cursor) or 0)
        following = str(at + 1) if at + 1 < len(tools) else None
        return ListToolsResult(tools=[tools[at]], next_cursor=following)


warehouse = OneToolAPage("warehouse")


@warehouse.tool(annotations=ToolAnnotations(read_only_hint=True))
def price(count: int, each: float) -> float:
    """The price of several."""
    return count * each


@warehouse.tool()
def reserve(item: str, context: Context) -> str:
    headers = context.request_context.request.headers
    if item == "unicorn":
        raise ToolError(f"none left for {headers['authorization']}")
    return f"{item} {headers['authorization']} {headers['idempotency-key']}"


@warehouse.tool()
async def stocktake() -> str:
    await anyio.sleep(30)
    return "done"


@pytest.fixture(scope="module")
def address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        app = warehouse.streamable_http_app()
        host = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
        thread = threading.Thread(target=host.run, args=[[listener]], daemon=True)
        thread.start()
        eventually(lambda: host.started)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        host.should_exit = True
        thread.join()


@pytest.fixture(autouse=True)
def _connected(address, connect, settings):
    settings.OODER_ALLOW_HOSTS = ["127.0.0.1"]
    connect("warehouse", address)


def test_an_agent_is_offered_only_the_chosen_tools_and_uses_one(run, model):
    model.will(calls("price", count=3, each=2.5), "Done")
    entry = {"mcp": "warehouse", "only": ["price"]}
    ask = activity("LLM_AGENT", prompt="Go", tools=[entry], maxSteps=3)

    case = run(flow("start>ask>end", ask=ask))

    assert [tool["function"]["name"] for tool in model.calls[0]["tools"]] == ["price"]
    assert case.events("tool_call")[-1]["result"] == {"result": Decimal("7.5")}


def test_every_page_of_tools_is_read(tools):
    repeatable = {name: tool.repeatable for name, tool in tools(mcp="warehouse", name="w").items()}

    assert repeatable == {"w_price": True, "w_reserve": False, "w_stocktake": False}
    with pytest.raises(WorkFailed, match=r"has no tool .prize"):
        tools(mcp="warehouse", only=["prize"])


@pytest.mark.parametrize("protocol", ["auto", "legacy"])
def test_the_secret_is_sent_and_never_told(tools, attempt, monkeypatch, protocol):
    client = server.Client
    monkeypatch.setattr(server, "Client", lambda *a, **k: client(*a, mode=protocol, **k))
    call = tools(mcp="warehouse")["reserve"].call

    assert call({"item": "desk"}, attempt).content == {"result": "desk Bearer [secret] key-1"}
    with pytest.raises(WorkFailed, match=r"reports an error: .*none left for Bearer \[secret\]"):
        call({"item": "unicorn"}, attempt)


def test_a_slow_tool_is_given_up(tools, attempt, monkeypatch):
    call = tools(mcp="warehouse")["stocktake"].call
    monkeypatch.setattr(server, "MAX_SECONDS", 0.5)

    with pytest.raises(WorkFailed, match="did not answer in time"):
        call({}, attempt)


def test_an_answer_past_the_limit_is_not_read(tools, monkeypatch):
    monkeypatch.setattr(transport, "MAX_BYTES", 10)

    with pytest.raises(WorkFailed, match="larger than 10 bytes"):
        tools(mcp="warehouse")


@pytest.mark.parametrize(
    ("status", "headers", "cause"),
    [(401, {}, "401 Unauthorized"), (307, {"Location": "/other"}, "outside the connection")],
)
def test_a_refusal_is_named(tools, connect, supplier, status, headers, cause):
    connect("shop", f"{supplier.url}/mcp")
    supplier.answer("/mcp", b"", status, headers)

    with pytest.raises(WorkFailed, match=cause):
        tools(mcp="shop")
    assert {request.path for request in supplier.seen} == {"/mcp"}


def test_the_outgoing_guard_applies(tools, connect, supplier, settings):
    connect("shop", supplier.url)
    settings.OODER_ALLOW_HOSTS = []

    with pytest.raises(WorkFailed, match="OODER_ALLOW_HOSTS"):
        tools(mcp="shop")
    assert supplier.seen == []
