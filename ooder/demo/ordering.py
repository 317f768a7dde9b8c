"""A stand-in for a supplier's ordering service, which the demo's process calls over HTTP."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

from bpm.kernel.errors import Conflict

HOST = "127.0.0.1"
MAX_ORDER_BYTES = 64 * 1024


class _Orders(BaseHTTPRequestHandler):
    timeout = 10

    def do_POST(self) -> None:
        key, length = self.headers["Idempotency-Key"], self.headers.get("Content-Length", "0")
        if not (key and length.isdecimal() and int(length) <= MAX_ORDER_BYTES):
            self.send_error(HTTPStatus.BAD_REQUEST, "Send a short order with an Idempotency-Key")
            return
        self.rfile.read(int(length))
        # The number follows from the key, so a repeat is the same order, even after a restart.
        number = int.from_bytes(sha256(key.encode()).digest()) % 10**6
        self.send_response(HTTPStatus.CREATED)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"number": f"PO-{number:06}"}).encode())

    def log_message(self, *args: Any) -> None:
        """The terminal is kept for the sign-ins."""


@contextmanager
def ordering_service(port: int) -> Iterator[int]:
    """Serves on loopback, and gives its port. Port 0 is any free one."""
    try:
        server = ThreadingHTTPServer((HOST, port), _Orders)
    except OSError as error:
        raise Conflict(
            "The demo's ordering service needs port %(port)d: %(cause)s. Is a demo running?",
            port=port,
            cause=error.strerror,
        ) from None
    with server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
