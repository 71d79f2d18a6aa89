"""waitress, made to bear idle connections and oversized bodies."""

import json
import logging
import socket
import time
from contextlib import suppress
from typing import Any

from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask
from waitress.utilities import Error

from hf_bantu.errors import SettingsError
from hf_bantu.serving.access import Access
from hf_bantu.serving.app import TOO_LARGE, make_app
from hf_bantu.serving.service import MAX_FILE_BYTES
from hf_bantu.translation.translator import Translator

THREADS = 32
MAX_CONNECTIONS = 150  # macOS lets a process open 256 files
LINGER = 30  # seconds


class _JsonError(Error):
    def __init__(self, error: Error) -> None:
        self.code, self.reason = error.code, error.reason
        self.body = TOO_LARGE if error.code == 413 else error.body

    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:  # type: ignore[override]
        body = json.dumps({"error": self.body}).encode()
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], body


class _Refusal(ErrorTask):
    """The answer to a request that never reaches the application."""

    def execute(self) -> None:
        channel: Any = self.channel
        channel.has_refused = True
        request: Any = self.request
        request.error = _JsonError(request.error)
        super().execute()


class _Connection(HTTPChannel):
    error_task_class = _Refusal
    has_refused = False
    lingers_until = 0.0

    def __init__(self, server: Any, *arguments: Any, **options: Any) -> None:
        """When the server is full, the connection that has been silent for longest makes room."""
        others = [channel for channel in server.active_channels.values() if not channel.will_close]
        idle = [other for other in others if not other.requests and not other.total_outbufs_len]
        if len(others) >= MAX_CONNECTIONS and idle:
            min(idle, key=lambda channel: channel.last_activity).will_close = True
        super().__init__(server, *arguments, **options)

    def handle_close(self) -> None:
        """Closing with a body unread resets the connection, and the client never sees why it was refused."""
        if self.has_refused and not self.lingers_until and self.socket:
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)
                self.lingers_until, self.will_close = time.monotonic() + LINGER, False
                return
        super().handle_close()

    def received(self, data: bytes) -> bool:
        if not self.lingers_until:
            return super().received(data)
        self.will_close = time.monotonic() > self.lingers_until
        return False


def listen(translator: Translator, host: str, port: int, access: Access) -> Any:
    """A bound waitress server: `run` starts it. Port 0 takes any free one."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # waiting in line is no fault
    address = {"localhost": "127.0.0.1", "*": "0.0.0.0"}.get(host, host)
    try:
        bound = socket.create_server(
            (address, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, ValueError, OverflowError, TypeError) as error:
        raise SettingsError(
            f"Cannot listen on {host}:{port}: {error}. Give another --port or --host."
        ) from error
    server: Any = create_server(
        make_app(translator, access),
        sockets=[bound],
        threads=THREADS,
        connection_limit=MAX_CONNECTIONS + 20,
        channel_request_lookahead=1,  # so that a client that has left is noticed
        max_request_body_size=MAX_FILE_BYTES + 2**17,  # past this, the body is not even stored
    )
    server.channel_class = _Connection
    return server
