"""The SDK is asynchronous and the outgoing guard is not, so requests pass it in a thread."""

from collections.abc import AsyncIterator
from functools import cache, partial

import httpx2
from anyio import to_thread

from bpm.executors import outgoing
from bpm.executors.connections import Access
from bpm.kernel.values import MAX_BYTES

_client = cache(outgoing.client)
_in_thread = partial(to_thread.run_sync, abandon_on_cancel=True)


class GuardedTransport(httpx2.AsyncBaseTransport):
    def __init__(self, access: Access) -> None:
        self._access = access
        self.trouble = ""
        """What went wrong with the last message. The SDK reports it only in general words."""

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.method == "GET" and "Last-Event-ID" not in request.headers:
            # Nobody listens for a server's own news, and the stream would hold a thread.
            return httpx2.Response(httpx2.codes.METHOD_NOT_ALLOWED)
        if not self._access.covers(request.url):
            raise httpx2.RequestError("a redirect leads outside the connection's address")
        await request.aread()
        answer = await _in_thread(partial(_client().send, request, stream=True))
        status = answer.status_code
        if request.method == "POST":
            phrase = httpx2.codes.get_reason_phrase(status)
            # A 400 carries the protocol's own error, which says more.
            is_refused = status > httpx2.codes.BAD_REQUEST
            self.trouble = f"the answer was {status} {phrase}" if is_refused else ""
        headers = answer.headers.copy()
        headers.pop("Content-Encoding", None)  # The limit is on the unpacked size.
        return httpx2.Response(status, headers=headers, stream=_Body(answer, self))


class _Body(httpx2.AsyncByteStream):
    def __init__(self, answer: httpx2.Response, transport: GuardedTransport) -> None:
        self._answer, self._transport = answer, transport

    async def __aiter__(self) -> AsyncIterator[bytes]:
        chunks, size = self._answer.iter_bytes(), 0
        while chunk := await _in_thread(partial(next, chunks, b"")):
            size += len(chunk)
            if size > MAX_BYTES:
                self._transport.trouble = f"the answer is larger than {MAX_BYTES} bytes"
                raise httpx2.ReadError(self._transport.trouble)
            yield chunk

    async def aclose(self) -> None:
        self._answer.close()
