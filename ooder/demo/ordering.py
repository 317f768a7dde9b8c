"""A stand-in for a purchasing system, which the purchase template calls over HTTP."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

HOST = "127.0.0.1"
MAX_ORDER_BYTES = 64 * 1024


class OrderingService(ThreadingHTTPServer):
    is_down = False

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.server_port}"


class _Orders(BaseHTTPRequestHandler):
    server: OrderingService
    timeout = 10

    def do_POST(self) -> None:
        key, length = self.headers["Idempotency-Key"], self.headers.get("Content-Length", "0")
        if not (key and length.isdecimal() and int(length) <= MAX_ORDER_BYTES):
            self.send_error(HTTPStatus.BAD_REQUEST, "Send a short order with an Idempotency-Key")
            return
        self.rfile.read(int(length))
        if self.server.is_down:
            self._answer(HTTPStatus.SERVICE_UNAVAILABLE, "Down for maintenance")
            return
        # The number follows from the key, so a repeat is the same order, even after a restart.
        number = int.from_bytes(sha256(key.encode()).digest()) % 10**6
        self._answer(HTTPStatus.CREATED, {"number": f"PO-{number:06}"})

    def _answer(self, status: HTTPStatus, body: object) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args: Any) -> None:
        """The terminal is kept for the sign-ins."""


@contextmanager
def ordering_service() -> Iterator[OrderingService]:
    """Serves on a free loopback port."""
    with OrderingService((HOST, 0), _Orders) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
