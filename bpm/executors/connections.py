"""Calls through a named connection. Its secret is decrypted here, in the worker, for one call."""

import html
import re
from base64 import b64encode
from collections.abc import Mapping
from urllib.parse import unquote

import httpx2

from bpm.executors import http
from bpm.executors.models import Connection
from bpm.kernel.errors import WorkFailed
from bpm.kernel.values import Json
from bpm.tenants.encryption import UnreadableSecret

BLANK = "[secret]"

# Some servers take a backslash for a slash, and ignore what follows a semicolon.
_PARENT_SEGMENT = re.compile(r"[/\\]\.\.\s*(?:[/\\;\0]|$)")
_MAX_DECODINGS = 3


class Access:
    """A connection of the tenant in scope, ready for use."""

    def __init__(self, name: str) -> None:
        if not (connection := Connection.objects.filter(name=name).first()):
            raise WorkFailed(f"There is no connection called {name!r}. An admin can add it.")
        self.base_url = connection.base_url
        self.credentials, secrets = _credentials(connection)
        self._echo = re.compile("|".join(map(_spellings, secrets)) or "(?!)", re.IGNORECASE)

    def covers(self, url: httpx2.URL) -> bool:
        return _is_within(httpx2.URL(self.base_url), url)

    def blanked(self, value: Json) -> Json:
        """Without the secret, should the service have echoed it."""
        return _blanked(value, self._echo)


def call(
    name: str,
    method: str,
    url: str,
    headers: Mapping[str, str],
    body: str | None,
    idempotency_key: str,
) -> Json:
    """As `http.call`, with a `url` below the connection's address. The tenant is in scope."""
    access = Access(name)
    base, credentials = access.base_url, access.credentials
    address = base + url if url.startswith("?") else f"{base.rstrip('/')}/{url.lstrip('/')}"
    # Last, so that they replace a header of the same name in any letter case.
    headers = {key: text for key, text in headers.items() if key not in credentials} | credentials
    try:
        answer = http.call(method, address, headers, body, idempotency_key, access.covers)
    except WorkFailed as failure:
        message = access.blanked(str(failure))
    else:
        return access.blanked(answer)
    raise WorkFailed(message)


def is_base_url(text: str) -> bool:
    try:
        url = httpx2.URL(text)
    except (httpx2.InvalidURL, UnicodeError):
        return False
    is_plain = not (url.userinfo or re.search(r"[\s?#{}\\]", text))
    return url.scheme in ("http", "https") and bool(url.host) and is_plain and _is_within(url, url)


def _credentials(connection: Connection) -> tuple[dict[str, str], list[str]]:
    """The header that signs in, and the texts that must not come back."""
    if not connection.secret:
        return {}, []
    try:
        secret = connection.secret.reveal()
    except UnreadableSecret as error:
        raise WorkFailed(
            f"The secret of the connection {connection.name!r} cannot be read. {error}"
        ) from None
    match connection.authentication:
        case Connection.Authentication.BASIC:
            pair = b64encode(f"{connection.username}:{secret}".encode()).decode()
            return {"Authorization": f"Basic {pair}"}, [pair.rstrip("="), secret]
        case Connection.Authentication.HEADER:
            # A key such as "Token abc123" may come back without its first word.
            last_word = secret.rpartition(" ")[2]
            is_key = len(last_word) > len(secret) / 2
            return {connection.header: secret}, [secret, last_word] if is_key else [secret]
    return {"Authorization": f"Bearer {secret}"}, [secret]


def _is_within(base: httpx2.URL, url: httpx2.URL) -> bool:
    path = decoded = _raw_path(url)
    for _ in range(_MAX_DECODINGS):  # Each proxy on the way may decode it once more.
        decoded = unquote(decoded)
    is_below = f"{path}/".startswith(f"{_raw_path(base).rstrip('/')}/")
    return url.origin == base.origin and is_below and not _PARENT_SEGMENT.search(decoded)


def _raw_path(url: httpx2.URL) -> str:
    return url.raw_path.decode().partition("?")[0]


def _spellings(secret: str) -> str:
    """A pattern for the secret as it is, and as a URL, JSON or HTML would escape it."""

    def spellings(character: str) -> str:
        if character.isalnum():
            return character
        code = ord(character)
        escaped = [f"%{code:02x}", f"\\u{code:04x}", f"&#{code};", f"&#x{code:x};"]
        forms = [*escaped, html.escape(character), f"\\{character}", character]
        return f"(?:{'|'.join(map(re.escape, dict.fromkeys(forms)))})"

    return "".join(map(spellings, secret))


def _blanked(value: Json, echo: re.Pattern[str]) -> Json:
    if isinstance(value, dict):
        return {echo.sub(BLANK, key): _blanked(entry, echo) for key, entry in value.items()}
    if isinstance(value, list):
        return [_blanked(entry, echo) for entry in value]
    return echo.sub(BLANK, str(value)) if echo.search(str(value)) else value
