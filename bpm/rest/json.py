"""JSON in and out, with fractions as exact decimals."""

from collections.abc import Iterable, Mapping
from typing import IO, Any

import msgspec
from django.utils.functional import Promise
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from bpm.kernel import values
from bpm.kernel.errors import Invalid


def read_body(stream: IO[bytes]) -> bytes:
    body = stream.read(values.MAX_BYTES + 1)
    if len(body) > values.MAX_BYTES:
        raise Invalid("The body is larger than %(limit)d bytes.", limit=values.MAX_BYTES)
    return body


class JsonParser(BaseParser):
    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> values.Json:
        try:
            data = values.loads(read_body(stream).decode("utf-8-sig"))
        except RecursionError:
            raise Invalid(
                "The body is nested more than %(limit)d deep.", limit=values.MAX_DEPTH
            ) from None
        except ArithmeticError:
            raise Invalid("The body holds a number that is out of range.") from None
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise Invalid("The body is not valid JSON: %(cause)s", cause=str(error)) from None
        return values.clean(data, "The body")


def _plain_text(value: object) -> str:
    if isinstance(value, Promise | str):
        return str.__str__(str(value))
    raise NotImplementedError(f"A {type(value).__name__} is not JSON.")


encode = msgspec.json.Encoder(decimal_format="number", enc_hook=_plain_text).encode
"""Like `values.dumps`, and also takes Django's lazy and safe strings."""


class JsonRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(
        self,
        data: object,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> bytes:
        return b"" if data is None else encode(data)


class OneRenderer(DefaultContentNegotiation):
    """An endpoint has one format, so `Accept` has nothing to choose, and never causes a 406."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
