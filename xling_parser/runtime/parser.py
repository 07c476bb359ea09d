"""The Python API."""

import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing
from itertools import chain, islice
from typing import Any

from xling_parser.compute import Compute
from xling_parser.lexicon.base import Progress, no_progress
from xling_parser.runtime.annotate import Options
from xling_parser.runtime.model import Model
from xling_parser.text.splitting import blocks_of_text, blocks_of_text_pieces
from xling_parser.treebank.block import NO_HEAD, Block
from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.files import StrPath, write_whole
from xling_parser.treebank.formats import read_blocks
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import NO_TAG
from xling_parser.treebank.tokens import GivenSentence, blocks_of_words
from xling_parser.word_order.profile import Profile


def load(model: StrPath | None = None, *, threads: int | None = None, device: str = "cpu") -> "Parser":
    """
    A parser with a shipped model, by name, or with a folder that `xling export` wrote.

    With no model, tagged input gets `fast` and the rest `accurate`. `threads` defaults to every core.
    """
    return Parser(model, Compute(device=device) if threads is None else Compute(threads, device))


class Parser:
    """Gives trees to sentences. Threads may call it at once, and it can be sent to other processes."""

    def __init__(self, model: StrPath | None, compute: Compute, options: Options = Options()) -> None:
        self._name, self._compute, self._options = model, compute, options
        self._models: dict[StrPath, Model] = {}
        self._lock = threading.Lock()
        self._model(model or "fast")

    def __reduce__(self) -> tuple[Any, ...]:
        return Parser, (self._name, self._compute, self._options)

    def with_options(
        self,
        *,
        order: Profile | StrPath = "auto",
        confidence: bool = False,
        keep_heads: bool = False,
        projective: bool = False,
    ) -> "Parser":
        """
        A parser that shares this one's models, with the options of `xling parse`.

        `order` is "auto", "none", a `Profile` or the path of one.
        """
        other = object.__new__(Parser)
        vars(other).update(vars(self))
        chosen: Any = (
            order if isinstance(order, Profile) or order in ("auto", "none") else Profile.load(order)
        )
        other._options = Options(chosen, confidence, keep_heads, projective)
        return other

    def read(self, path: StrPath, *, format: str | None = None, first_id: int = 1) -> Iterator[Block]:
        """A file's sentences, unparsed, with raw text split as this parser splits it."""
        return read_blocks(path, format, first_id, split_text=blocks_of_text_pieces)

    def parse(self, sentences: Iterable[GivenSentence]) -> list[Sentence]:
        """Parse sentences that are lists of words, or of (word, UPOS) pairs."""
        return list(self._sentences(blocks_of_words(sentences)))

    def parse_text(self, text: str) -> list[Sentence]:
        """Split raw text into sentences and words, and parse it."""
        return list(self._sentences(blocks_of_text(text)))

    def parse_conllu(self, conllu: str) -> list[Sentence]:
        """Parse CoNLL-U that is held in a string."""
        return list(self._sentences(conllu_from_string(conllu)))

    def parse_file(self, path: StrPath, *, format: str | None = None) -> Iterator[Sentence]:
        """Stream a file's sentences. `format` is "conllu", "tokens" or "text", as in `xling parse`."""
        return self._sentences(self.read(path, format=format))

    def write_file(self, path: StrPath, output: StrPath, *, format: str | None = None) -> None:
        """Parse a file into a CoNLL-U file, which is written whole or not at all and may be the input."""
        with (
            write_whole(output) as file,
            closing(self.parse_blocks(self.read(path, format=format))) as blocks,
        ):
            for block in blocks:
                file.write(block.text.data)

    def profile(self, path: StrPath, *, format: str | None = None, estimate: bool = False) -> Profile:
        """A file's word order: counted from its trees or, where it has none or with `estimate`, from ours."""
        return self.profile_of_blocks(self.read(path, format=format), estimate=estimate)

    def profile_of_blocks(
        self, blocks: Iterable[Block], *, estimate: bool = False, progress: Progress = no_progress
    ) -> Profile:
        return Profile.from_trees(
            self._annotate(block, progress) if estimate or NO_HEAD in block.heads else block
            for block in blocks
        )

    def parse_blocks(
        self, blocks: Iterable[Block], progress: Progress = no_progress
    ) -> Generator[Block, None, None]:
        """Parse blocks in order, with no more of them in memory than there are threads, plus three."""
        blocks = iter(blocks)
        first = list(islice(blocks, 2))
        if len(first) < 2 or self._compute.threads == 1:
            yield from (self._annotate(block, progress) for block in chain(first, blocks))
            return
        is_abandoned = False

        def report(words: int) -> None:
            if is_abandoned:
                raise CancelledError
            progress(words)

        pending: deque[Future[Block]] = deque()
        with ThreadPoolExecutor(self._compute.threads) as pool:
            try:
                for block in chain(first, blocks):
                    pending.append(pool.submit(self._annotate, block, report))
                    if len(pending) > self._compute.threads + 1:
                        yield pending.popleft().result()
                while pending:
                    yield pending.popleft().result()
            finally:
                # A backbone takes many seconds over a block, which Ctrl-C should not wait for.
                is_abandoned = True

    def _sentences(self, blocks: Iterable[Block]) -> Iterator[Sentence]:
        return chain.from_iterable(self.parse_blocks(blocks))

    def _annotate(self, block: Block, progress: Progress) -> Block:
        name = self._name or ("accurate" if NO_TAG in block.upos else "fast")
        return self._model(name).annotate(block, self._options, progress)

    def _model(self, name: StrPath) -> Model:
        with self._lock:
            if name not in self._models:
                self._models[name] = Model(name, self._compute)
            return self._models[name]
