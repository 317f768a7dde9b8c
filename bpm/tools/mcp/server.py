"""Talking to one MCP server, in a session that lasts for one request."""

import json
from collections.abc import Awaitable, Callable

import anyio
import httpx2
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from pydantic import BaseModel

from bpm.executors import outgoing
from bpm.executors.connections import Access
from bpm.kernel.errors import Invalid, WorkFailed
from bpm.kernel.values import Json, Variables, clean, dumps
from bpm.kernel.wording import quote
from bpm.tenants.scope import tenant_scope
from bpm.tools.mcp.transport import GuardedTransport

MAX_SECONDS = 60.0
MAX_PAGES = 50
_MAX_CAUSE = 500


class Server:
    def __init__(self, tenant_id: int, connection: str) -> None:
        self._connection = connection
        with tenant_scope(tenant_id):
            self._access = Access(connection)

    def __str__(self) -> str:
        return f"The MCP server {quote(self._connection)}"

    def list_tools(self) -> list[Variables]:
        async def all_pages(client: Client) -> Json:
            tools: list[Variables] = []
            cursor = None
            for _ in range(MAX_PAGES):
                page = await client.list_tools(cursor=cursor)
                tools += map(_plain, page.tools)
                if not (cursor := page.next_cursor):
                    return tools
            raise WorkFailed(f"its list of tools has more than {MAX_PAGES} pages")

        return list(self._ask(all_pages, {}))

    def call_tool(self, name: str, arguments: Variables, idempotency_key: str) -> Variables:
        async def call(client: Client) -> Json:
            # The SDK would send a Decimal as text.
            return _plain(await client.call_tool(name, json.loads(dumps(arguments))))

        return dict(self._ask(call, {"Idempotency-Key": idempotency_key}))

    def _ask(self, request: Callable[[Client], Awaitable[Json]], headers: dict[str, str]) -> Json:
        transport = GuardedTransport(self._access)
        signed = headers | self._access.credentials

        async def session() -> Json:
            with anyio.fail_after(MAX_SECONDS):
                async with httpx2.AsyncClient(
                    transport=transport, headers=signed, timeout=MAX_SECONDS, trust_env=False
                ) as http:
                    line = streamable_http_client(
                        self._access.base_url, http_client=http, max_sse_event_size=None
                    )
                    async with Client(line, cache=None, validate_tool_results=False) as client:
                        return await request(client)

        try:
            # A little longer, so that it only ends the threads that the session left behind.
            with outgoing.deadline(MAX_SECONDS + 1):
                return self._access.blanked(clean(anyio.run(session), "the answer"))
        except Exception as error:  # noqa: BLE001 - The SDK lets through whatever its parts raise.
            cause = self._access.blanked(transport.trouble or _cause(error))
        raise WorkFailed(f"{self} failed: {cause[:_MAX_CAUSE].rstrip('.')}.")


def _plain(model: BaseModel) -> Variables:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError | httpx2.TimeoutException):
        return "it did not answer in time"
    if isinstance(error, MCPError | httpx2.HTTPError | Invalid | WorkFailed):
        return str(error) or "the connection was lost"
    return f"its answer does not follow the protocol ({type(error).__name__})"
