"""Listening on a port, and keeping the pages of other sites out."""

import ipaddress
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import uvicorn
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from xling_parser.treebank.errors import UsageError

LOOPBACK = "127.0.0.1"
# The request line and the headers together, which bounds what a GET can carry.
MAX_HEAD_BYTES = 64 << 10
_SHUTDOWN_SECONDS = 5


def listen(host: str, port: int) -> socket.socket:
    """A socket that already queues connections. Port 0 is any free one."""
    if not 0 <= port <= 65535:
        raise UsageError(f"the port is {port}; expected a number from 0 to 65535")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise OSError(
            f"cannot listen on {host}, port {port}: {cause}; choose another address or --port"
        ) from None


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Answer requests until Ctrl-C."""
    with listener:
        _server(app).run([listener])


@contextmanager
def running(app: ASGIApp, listener: socket.socket) -> Iterator[str]:
    """Answer requests on another thread while the block runs. Yields the address."""
    server = _server(app)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    with listener:
        url = address(listener)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def _server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        http="h11",
        ws="none",
        h11_max_incomplete_event_size=MAX_HEAD_BYTES,
        # A log of requests would hold the users' text, and the editor's token.
        access_log=False,
        log_config=None,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)


class SameSiteOnly:
    """
    Middleware that refuses what a page of another site makes the user's browser send.

    Such a page can name our address outright, and its requests then say where they come from. Or it can point
    its own host name at us, and its requests then carry that name. `host` is a name that is truly ours;
    None allows any.
    """

    def __init__(self, app: ASGIApp, host: str | None = LOOPBACK) -> None:
        self._app, self._host = app, host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        cause = self._objection(Headers(scope=scope)) if scope["type"] == "http" else None
        await (PlainTextResponse(cause, 403) if cause else self._app)(scope, receive, send)

    def _objection(self, headers: Headers) -> str | None:
        host = headers.get("host", "")
        if not self._is_ours(host):
            return "This server does not answer to that host name. Use its IP address, or localhost."
        origin = headers.get("origin")
        # Images and scripts are fetched with no Origin. A link that the user follows is welcome.
        is_embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site") and (
            headers.get("sec-fetch-dest") != "document"
        )
        if is_embedded or (origin is not None and origin.partition("://")[2] != host):
            return "This server does not answer the pages of other sites."
        return None

    def _is_ours(self, host: str) -> bool:
        if self._host is None:
            return True
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in ("localhost", self._host.lower()) or bool(ipaddress.ip_address(name))
        except ValueError:
            return False
