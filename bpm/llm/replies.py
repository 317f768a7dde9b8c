"""Putting a reply together from the chunks of a stream."""

from collections.abc import Callable, Iterable
from typing import Annotated, TypeAlias

import msgspec
from django.utils.translation import gettext as _
from msgspec import Struct

from bpm.kernel.values import Json, dumps
from bpm.llm.errors import Cause, ModelError

MAX_REPLY_CHARACTERS = 500_000
MAX_TOOL_CALLS = 50
BYTES_PER_TOKEN = 3
"""About right for Chinese, and on the safe side for English."""

Hear: TypeAlias = Callable[[str, str], None]
"""Is given `token` or `thinking`, and the piece of text."""
Tokens = Annotated[int, msgspec.Meta(ge=0, le=100_000_000)]


class ToolCall(Struct):
    id: str = ""
    name: str = ""
    arguments: str = ""


class Reply(Struct, rename="camel"):
    text: str = ""
    tool_calls: list[ToolCall] = []
    finish_reason: str = ""
    refused: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _Function(Struct):
    name: str | None = None
    arguments: str | None = None


class _CallPart(Struct):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class _Delta(Struct):
    content: str | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    tool_calls: list[_CallPart] | None = None


class _Choice(Struct):
    delta: _Delta | None = None
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: Tokens = 0
    completion_tokens: Tokens = 0


class _Chunk(Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Json = None


_decode = msgspec.json.Decoder(_Chunk).decode


def estimate_tokens(value: Json) -> int:
    return len(dumps(value)) // BYTES_PER_TOKEN + 1


def gather(chunks: Iterable[str], reply: Reply, hear: Hear | None) -> None:
    """Fill in `reply`, which keeps what came before any error."""
    calls: dict[object, ToolCall] = {}
    size = 0
    for chunk in map(_decode, chunks):
        if chunk.error:
            reply.finish_reason = "error"
            return
        if usage := chunk.usage:
            reply.prompt_tokens, reply.completion_tokens = msgspec.structs.astuple(usage)
        for choice in (chunk.choices or ())[:1]:
            reply.finish_reason = _storable(choice.finish_reason) or reply.finish_reason
            size += _add(choice.delta or _Delta(), reply, calls, hear)
        if size > MAX_REPLY_CHARACTERS or len(calls) > MAX_TOOL_CALLS:
            raise ModelError(Cause.ANSWER_TOO_LONG, _("The AI's answer is too long to keep."))
    reply.tool_calls = list(calls.values())


def _add(delta: _Delta, reply: Reply, calls: dict[object, ToolCall], hear: Hear | None) -> int:
    text, thought = _storable(delta.content), _storable(delta.reasoning_content or delta.reasoning)
    reply.text += text
    reply.refused |= bool(delta.refusal)
    for name, piece in (("thinking", thought), ("token", text)):
        if hear and piece:
            hear(name, piece)
    size = len(text)
    for part in delta.tool_calls or ():
        # Some servers give no index, and send each call whole.
        call = calls.setdefault(len(calls) if part.index is None else part.index, ToolCall())
        function = part.function or _Function()
        call.id, call.name = call.id or _storable(part.id), call.name or _storable(function.name)
        call.arguments += _storable(function.arguments)
        size += len(function.arguments or "")
    return size


def _storable(text: str | None) -> str:
    return text.replace("\0", "") if text else ""
