"""The guard on outgoing calls. Every client that follows a tenant's URL is made here.

The check sits where the socket is opened: a name is resolved once, every address is checked, and
the connection goes to a checked address. So neither a redirect nor a second DNS answer gets round
it, while TLS and the Host header still see the name.
"""

import socket
import ssl
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from http.cookiejar import CookieJar, DefaultCookiePolicy
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Any

import httpcore2
import httpx2
from django.conf import settings

CONNECT_SECONDS = 10.0

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Some versions of Python call these global: protocol assignments, and Azure's host agent.
_INFRASTRUCTURE = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))
_WRITE_BYTES = 16 * 1024

_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


def client(*, trusted: bool = False) -> httpx2.Client:
    """A client to keep and share: it holds no cookie, and takes no proxy from the environment.

    A `trusted` one reaches any address, so it is only for those in the server's own settings.
    """
    return httpx2.Client(
        transport=_GuardedTransport(trusted),
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        headers={"User-Agent": "Ooder"},
        timeout=httpx2.Timeout(60.0, connect=CONNECT_SECONDS),
        trust_env=False,
    )


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Bound all calls in the block together. A client's own timeouts restart with every byte."""
    token = _deadline.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def may_reach(host: str, address: str, allowed: Iterable[str]) -> bool:
    """Whether `host`, which resolves to `address`, is public or among the allowed."""
    target = _unwrapped(ip_address(address))
    return _is_public(target) or any(_covers(entry, host, target) for entry in allowed)


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        return address in _GLOBAL_UNICAST and address.is_global
    is_special = address.is_multicast or any(address in network for network in _INFRASTRUCTURE)
    return address.is_global and not is_special


def _covers(entry: str, host: str, address: IPv4Address | IPv6Address) -> bool:
    try:
        return address in ip_network(entry, strict=False)
    except ValueError:
        return entry.lower().rstrip(".") == host.lower().rstrip(".")


def _checked_addresses(host: str, port: int, trusted: bool) -> list[str]:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise httpcore2.ConnectError(f"the host {host} was not found") from None
    addresses = [str(socket_address[0]) for *_, socket_address in found]
    allowed = settings.OODER_ALLOW_HOSTS
    if not (trusted or all(may_reach(host, address, allowed) for address in addresses)):
        raise httpcore2.ConnectError(
            f"{host} is a private address, and OODER_ALLOW_HOSTS does not allow it"
        )
    return addresses


def _within_deadline(timeout: float | None) -> float | None:
    end = _deadline.get()
    if end is None:
        return timeout
    left = end - time.monotonic()
    if left <= 0:
        raise httpcore2.TimeoutException("the deadline has passed")
    return left if timeout is None else min(left, timeout)


class _TimedStream(httpcore2.NetworkStream):
    def __init__(self, stream: httpcore2.NetworkStream) -> None:
        self._stream = stream

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, _within_deadline(timeout))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        for start in range(0, len(buffer), _WRITE_BYTES):
            self._stream.write(buffer[start : start + _WRITE_BYTES], _within_deadline(timeout))

    def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> httpcore2.NetworkStream:
        secured = self._stream.start_tls(ssl_context, server_hostname, _within_deadline(timeout))
        return _TimedStream(secured)

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)

    def close(self) -> None:
        self._stream.close()


class _GuardedBackend(httpcore2.SyncBackend):
    def __init__(self, trusted: bool) -> None:
        self._trusted = trusted

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore2.SOCKET_OPTION] | None = None,
    ) -> httpcore2.NetworkStream:
        connect_tcp = super().connect_tcp

        def connect(address: str) -> _TimedStream:
            left = _within_deadline(timeout)
            return _TimedStream(connect_tcp(address, port, left, local_address, socket_options))

        *first, last = _checked_addresses(host, port, self._trusted)
        for address in first:
            with suppress(httpcore2.ConnectError, httpcore2.ConnectTimeout):
                return connect(address)
        return connect(last)


class _GuardedTransport(httpx2.HTTPTransport):
    def __init__(self, trusted: bool) -> None:
        # The parent's constructor only builds this pool, and has no argument for a backend.
        self._pool = httpcore2.ConnectionPool(
            ssl_context=httpx2.create_ssl_context(),
            max_connections=100,
            keepalive_expiry=4.0,
            network_backend=_GuardedBackend(trusted),
        )
