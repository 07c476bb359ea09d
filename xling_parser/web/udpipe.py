"""UDPipe's REST protocol: `/models` and `/process`."""

import asyncio
import os
import threading
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import asynccontextmanager, closing
from itertools import tee
from typing import Any, NamedTuple

import numpy as np
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from xling_parser import __version__
from xling_parser.parser import Parser, load
from xling_parser.runtime.storage import SHIPPED, read_model
from xling_parser.treebank.block import Block
from xling_parser.treebank.columns import Column
from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.treebank.tags import BLANK, Field
from xling_parser.web.listening import LOOPBACK, SameSiteOnly
from xling_parser.web.udpipe_formats import option_names, read_input, tokenize, writer
from xling_parser.web.udpipe_requests import TooLarge, TooLargeResponse, read_parameters

DEFAULT_MODEL = "accurate"
# Requests that are worked on at once: enough for a short one to pass a long one, in bounded memory.
_WORKERS = 4
_TAGGER_FIELDS = (Field.LEMMA, Field.UPOS, Field.XPOS, Field.FEATS)
_PARSER_FIELDS = (Field.HEAD, Field.DEPREL)
_ACKNOWLEDGEMENTS = [f"xling_parser {__version__}", "https://universaldependencies.org"]


class ServedModel(NamedTuple):
    parser: Parser
    tags_words: bool


def open_models(
    names: Sequence[str], *, threads: int | None = None, device: str = "cpu"
) -> dict[str, ServedModel]:
    """By the names that requests use: a folder's is its last part. With no names, the shipped models."""
    models = {}
    for name in dict.fromkeys(names or [DEFAULT_MODEL, *SHIPPED]):
        public_name = os.path.basename(os.path.abspath(name))
        if public_name in models:
            raise UsageError(f"two models would be called {public_name!r}; rename one folder")
        parser = load(name, threads=threads, device=device)
        models[public_name] = ServedModel(parser, read_model(name).description.tags_words)
    return models


def process(model: ServedModel, parameters: Mapping[str, str], progress: Callable[[int], None]) -> str:
    """The `result` of a request."""
    write = writer(parameters.get("output") or "conllu")
    if "tokenizer" in parameters:
        blocks = tokenize(parameters["data"], option_names(parameters["tokenizer"]), model.parser.split)
    else:
        blocks = read_input(parameters["data"], parameters.get("input") or "conllu")
    wants_tags, wants_trees = "tagger" in parameters, "parser" in parameters
    if not wants_tags and not wants_trees:
        return write(blocks)
    if wants_tags and model.tags_words:
        # UDPipe's tagger replaces what the input has, where ours would keep it.
        blocks = _without_tags(blocks)
    blocks, given = tee(blocks)
    with closing(model.parser.parse_blocks(blocks, progress)) as parsed:
        if wants_tags and wants_trees:
            return write(parsed)
        fields = _TAGGER_FIELDS if wants_tags else _PARSER_FIELDS
        return write(
            old.with_columns({field: new.column(field) for field in fields})
            for new, old in zip(parsed, given, strict=True)
        )


def _without_tags(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        blank = Column(np.zeros(block.word_count, np.int64), [BLANK])
        yield block.with_columns(dict.fromkeys(_TAGGER_FIELDS, blank))


def create_app(models: Mapping[str, ServedModel], host: str | None = LOOPBACK) -> Starlette:
    """The first model is the default. `host` is as for `SameSiteOnly`."""
    default_name = next(iter(models))
    workers = ThreadPoolExecutor(_WORKERS)

    async def list_models(_: Request) -> Response:
        steps = {
            name: ["tokenizer", "tagger", "parser"] if model.tags_words else ["tokenizer", "parser"]
            for name, model in models.items()
        }
        return JSONResponse({"models": steps, "default_model": default_name})

    async def answer(request: Request) -> Response:
        parameters = await read_parameters(request)
        if "data" not in parameters:
            raise HTTPException(400, "the parameter 'data' is required")
        name = parameters.get("model") or default_name
        if name not in models:
            raise HTTPException(400, f"there is no model {name!r:.60}; this server has {', '.join(models)}")
        result = await _while_wanted(request, workers, lambda check: process(models[name], parameters, check))
        return JSONResponse({"model": name, "acknowledgements": _ACKNOWLEDGEMENTS, "result": result})

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        yield
        workers.shutdown(wait=False, cancel_futures=True)

    return Starlette(
        routes=[
            Route("/models", list_models, methods=["GET", "POST"]),
            Route("/process", answer, methods=["GET", "POST"]),
        ],
        middleware=[Middleware(SameSiteOnly, host)],
        exception_handlers={
            InputError: _refusal(400),
            UsageError: _refusal(400),
            # Such as a backbone that cannot be downloaded.
            OSError: _refusal(503),
            ClientDisconnect: _refusal(400),
            TooLarge: lambda _request, _error: TooLargeResponse(),
        },
        lifespan=lifespan,
    )


def _refusal(status: int) -> Callable[[Request, Exception], Response]:
    # A message may quote the user's words, which no browser should take for a page.
    return lambda _, error: PlainTextResponse(f"{error}\n", status, {"X-Content-Type-Options": "nosniff"})


async def _while_wanted(
    request: Request, workers: ThreadPoolExecutor, work: Callable[[Callable[[int], None]], str]
) -> str:
    """Run `work` on a thread. It reports its progress, and is stopped there if the client has gone."""
    is_abandoned = threading.Event()

    def check(_words: int) -> None:
        if is_abandoned.is_set():
            raise CancelledError

    result = asyncio.get_running_loop().run_in_executor(workers, work, check)
    # The body has been read, so the only message still to come is that the client has gone.
    departure: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([result, departure], return_when=asyncio.FIRST_COMPLETED)
        if not result.done():
            raise ClientDisconnect
        return result.result()
    finally:
        is_abandoned.set()
        result.cancel()
        departure.cancel()
