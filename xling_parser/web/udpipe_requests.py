"""The parameters of a request, from its address and from a form of either encoding."""

import asyncio
from contextlib import suppress
from urllib.parse import parse_qsl

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File, FormParser, parse_options_header
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

MAX_BODY_BYTES = 4 << 20
_MAX_PARAMETERS = 100
_URLENCODED, _MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
_LINGER_SECONDS = 2


class TooLarge(Exception):
    """The body passes `MAX_BODY_BYTES`."""


async def read_parameters(request: Request) -> dict[str, str]:
    """Starlette's own forms would quietly read bytes that are not UTF-8 as other letters."""
    body = await _read_body(request)
    kind, options = parse_options_header(request.headers.get("content-type"))
    try:
        parameters = _urlencoded(request.scope["query_string"])
        if not body:
            return parameters
        if kind.lower() == _URLENCODED.encode():
            return parameters | _urlencoded(body)
        if kind.lower() == _MULTIPART.encode():
            return parameters | _multipart(body, options.get(b"boundary"))
    except UnicodeDecodeError:
        raise HTTPException(400, "the request is not UTF-8 text; save the data as UTF-8") from None
    except (FormParserError, ValueError) as error:
        raise HTTPException(400, f"the form cannot be read: {error}") from None
    raise HTTPException(400, f"expected a form, with the Content-Type {_URLENCODED} or {_MULTIPART}")


async def _read_body(request: Request) -> bytes:
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise TooLarge
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise TooLarge
    return bytes(body)


def _urlencoded(data: bytes) -> dict[str, str]:
    return dict(
        parse_qsl(data.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MAX_PARAMETERS)
    )


def _multipart(body: bytes, boundary: bytes | None) -> dict[str, str]:
    parameters, is_whole = {}, []

    def add_field(field: Field) -> None:
        parameters[(field.field_name or b"").decode()] = (field.value or b"").decode()

    def add_file(file: File) -> None:
        file.file_object.seek(0)
        parameters[(file.field_name or b"").decode()] = file.file_object.read().decode()

    parser = FormParser(
        _MULTIPART,
        add_field,
        add_file,
        on_end=lambda: is_whole.append(True),
        boundary=boundary,
        # No part of a user's text is written to disk.
        config={"MAX_MEMORY_FILE_SIZE": MAX_BODY_BYTES, "MAX_FIELDS": _MAX_PARAMETERS},
    )
    parser.write(body)
    if not is_whole:
        raise ValueError("it ends before its last boundary")
    return parameters


class TooLargeResponse(Response):
    """
    Sent at once, before the body has arrived.

    What follows is then read and dropped for a moment. Most clients look for a reply only when they have sent
    everything, and would see nothing but a broken connection.
    """

    def __init__(self) -> None:
        message = f"the request passes the limit of {MAX_BODY_BYTES >> 20} MiB; send the text in parts\n"
        super().__init__(message, 413, {"Connection": "close"}, "text/plain")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        await send({"type": "http.response.body", "body": self.body, "more_body": True})
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(_drop_body(receive), _LINGER_SECONDS)
        await send({"type": "http.response.body"})


async def _drop_body(receive: Receive) -> None:
    while (await receive()).get("more_body"):
        pass
