"""The editor over HTTP. The page's files hold no secret; each of its calls needs the token."""

import secrets
import threading
from pathlib import Path

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from xling_parser.treebank.errors import InputError
from xling_parser.web.editor.api import CALLS, Call
from xling_parser.web.editor.editor import Editor
from xling_parser.web.editor.errors import Conflict, Refusal
from xling_parser.web.listening import SameSiteOnly

_PAGE = Path(__file__).with_name("page")
# Not left to `mimetypes`, which on Windows often calls scripts plain text.
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # The address holds the token. Unlike no-referrer, this leaves the Origin header of our own calls alone.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_MAX_REQUEST_BYTES = 64 << 10
_WRONG_TOKEN = "This address is incomplete or out of date. Open the one that xling annotate printed last."


def create_app(editor: Editor, token: str) -> Starlette:
    files = {path.name: path for path in _PAGE.iterdir() if path.suffix in _MEDIA_TYPES}
    one_at_a_time = threading.Lock()

    def page(request: Request) -> Response:
        if (path := files.get(request.path_params.get("name", "index.html"))) is None:
            return PlainTextResponse("There is no such page.", 404)
        return Response(path.read_bytes(), headers=_HEADERS, media_type=_MEDIA_TYPES[path.suffix])

    async def api(request: Request) -> Response:
        if not secrets.compare_digest(request.headers.get("x-token", "").encode(), token.encode()):
            return _failure(403, "server", _WRONG_TOKEN)
        if (kind := CALLS.get(request.path_params["name"])) is None:
            return _failure(404, "refusal", "There is no such call.")
        try:
            call = msgspec.json.decode(await request.body(), type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            return _failure(400, "refusal", str(error))
        return await run_in_threadpool(answer, call)

    def answer(call: Call) -> Response:
        with one_at_a_time:
            try:
                editor.session.refresh()
            except (InputError, OSError) as error:
                return _failure(
                    503, "file", f"{_described(error)}. Nothing is saved until the file is mended."
                )
            try:
                return _reply(200, call.answer(editor))
            except (Refusal, InputError) as error:
                return _failure(422, "refusal", str(error))
            except Conflict as error:
                return _failure(409, "conflict", str(error))
            except OSError as error:
                return _failure(
                    507, "file", f"{_described(error)}. The file is as it was; mend that and try again."
                )

    return Starlette(
        routes=[Route("/", page), Route("/{name}", page), Route("/api/{name}", api, methods=["POST"])],
        middleware=[Middleware(SameSiteOnly)],
        max_body_size=_MAX_REQUEST_BYTES,
    )


def _described(error: Exception) -> str:
    return (
        f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
    )


def _failure(status: int, kind: str, message: str) -> Response:
    return _reply(status, {"kind": kind, "message": message})


def _reply(status: int, content: object) -> Response:
    return Response(msgspec.json.encode(content), status, _HEADERS, "application/json")
