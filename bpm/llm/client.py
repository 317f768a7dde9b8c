"""Calls to a model, within the tenant's budget. A tenant's address passes the outgoing guard.

Import this where it is used: openai takes most of a second to load. Calls go through the
client's `post`, because its typed methods spend more on converting messages than a whole tool
round costs otherwise.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import cache, lru_cache

import httpx2
import msgspec
import openai
from django.utils.translation import gettext as _

from bpm.executors import outgoing
from bpm.kernel.values import Variables, dumps
from bpm.llm import failures
from bpm.llm.budget import Meter
from bpm.llm.endpoints import Endpoint
from bpm.llm.errors import Cause, ModelError
from bpm.llm.replies import Hear, Reply, Tokens, estimate_tokens, gather

CALL_SECONDS = 600
SILENCE_SECONDS = 120
DRAIN_SECONDS = 0.2
EMBEDDING_BATCH = 32
EMBEDDING_RETRIES = 2

_JSON = {"Content-Type": "application/json"}
_STREAMING = {"stream": True, "stream_options": {"include_usage": True}}


class Model:
    def __init__(self, endpoint: Endpoint, retries: int = 0) -> None:
        """`retries` wait in this thread, so they are for callers that cannot come back later."""
        self.endpoint = endpoint
        self._client = _client(endpoint, retries)
        self._meter = Meter(endpoint)

    def chat(self, request: Variables, reply: Reply, hear: Hear | None = None) -> None:
        """Stream the answer into `reply`. Its tokens are counted even if this raises ModelError."""
        self._meter.check()
        body = {"model": self.endpoint.model, **request, **_STREAMING}
        with failures.named(self.endpoint), outgoing.deadline(CALL_SECONDS):
            response = self._client.post(
                "/chat/completions",
                cast_to=httpx2.Response,
                content=dumps(body),
                options={"headers": _JSON},
                stream=True,
            )
            with closing(response):
                if "event-stream" not in response.headers.get("Content-Type", ""):
                    raise failures.not_a_model(self.endpoint)
                try:
                    gather(_chunks(response), reply, hear)
                finally:
                    self._charge(request, reply)
        _check(reply)

    def _charge(self, request: Variables, reply: Reply) -> None:
        if not reply.prompt_tokens:  # The server did not say, and a budget must still hold.
            reply.prompt_tokens = estimate_tokens(request)
            reply.completion_tokens = estimate_tokens([reply.text, reply.tool_calls])
        self._meter.charge(reply.prompt_tokens, reply.completion_tokens)


def _chunks(response: httpx2.Response) -> Iterator[str]:
    """The client's own stream hangs up at [DONE], which costs the next call a TLS handshake."""
    events = iter(httpx2.EventSource(response))
    for event in events:
        if event.data.startswith("[DONE]"):
            with suppress(httpx2.HTTPError), outgoing.deadline(DRAIN_SECONDS):
                next(events, None)
            return
        if event.data:
            yield event.data


def _check(reply: Reply) -> None:
    if reply.refused or reply.finish_reason == "content_filter":
        raise ModelError(Cause.REFUSAL, _("The AI declined this task."))
    if reply.finish_reason == "length":
        message = _("The AI's answer was cut off at its length limit. Ask for a shorter one.")
        raise ModelError(Cause.ANSWER_TOO_LONG, message)
    if reply.finish_reason in ("", "error", "abort"):
        raise failures.cut_stream()


class _Vector(msgspec.Struct):
    embedding: list[float]
    index: int = 0


class _EmbeddingUsage(msgspec.Struct):
    prompt_tokens: Tokens = 0


class _Embeddings(msgspec.Struct):
    data: list[_Vector]
    usage: _EmbeddingUsage | None = None


def embed(endpoint: Endpoint, texts: Sequence[str]) -> list[list[float]]:
    """A vector for each text, in their order. Raises ModelError."""
    client, meter = _client(endpoint, EMBEDDING_RETRIES), Meter(endpoint)
    vectors: list[list[float]] = []
    for start in range(0, len(texts), EMBEDDING_BATCH):
        batch = list(texts[start : start + EMBEDDING_BATCH])
        meter.check()
        body = {"model": endpoint.model, "input": batch, "encoding_format": "float"}
        with failures.named(endpoint), outgoing.deadline(CALL_SECONDS):
            raw = client.post("/embeddings", cast_to=object, body=body)
            answer = msgspec.convert(raw, _Embeddings)
        meter.charge((answer.usage and answer.usage.prompt_tokens) or estimate_tokens(batch), 0)
        if len(answer.data) != len(batch):
            raise failures.not_a_model(endpoint)
        vectors += [each.embedding for each in sorted(answer.data, key=lambda each: each.index)]
    return vectors


@lru_cache(maxsize=256)
def _client(endpoint: Endpoint, retries: int) -> openai.OpenAI:
    client = openai.OpenAI(
        base_url=endpoint.base_url,
        api_key=endpoint.key or "none",  # A local server needs none; the client does.
        timeout=httpx2.Timeout(SILENCE_SECONDS, connect=outgoing.CONNECT_SECONDS),
        max_retries=retries,
        http_client=_http(trusted=endpoint.is_servers),
    )
    # It fills these in from the server's environment, which is not for a tenant's host to see.
    client.organization = client.project = client.admin_api_key = None
    client._custom_headers = {}
    return client


_http = cache(outgoing.client)
