"""The Python API."""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xling_parser.compute import Compute
from xling_parser.lexicon.base import Progress, no_progress
from xling_parser.runtime import pipeline
from xling_parser.runtime.context import Context
from xling_parser.runtime.model import Model, start_model
from xling_parser.runtime.notices import Notices
from xling_parser.runtime.options import DEFAULT_OPTIONS, Options, parse_fill
from xling_parser.runtime.scored import RankedTree, ScoredSentence
from xling_parser.runtime.storage import new_model_folder, read_model, write_model
from xling_parser.runtime.stored import StoredModel
from xling_parser.runtime.streaming import map_in_order
from xling_parser.runtime.windows import windows
from xling_parser.treebank.block import NO_HEAD, Block
from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.files import StrPath, write_whole
from xling_parser.treebank.formats import read_blocks
from xling_parser.treebank.placeholders import without_placeholder_tags
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import NO_TAG, universal_deprel
from xling_parser.treebank.tokens import GivenSentence, blocks_of_words
from xling_parser.treebank.word_list import ListedWord
from xling_parser.treebank.writing import BlockWriter, refuse_to_wipe_trees
from xling_parser.word_order.profile import Profile

if TYPE_CHECKING:
    from xling_parser.text.splitter import Splitter
    from xling_parser.training.material import Source

# A shipped model's name, a folder, a model in memory, or None to choose by the input.
ModelSource = StrPath | StoredModel | None
# The words that a teacher parses for its student.
DEFAULT_SAMPLE_WORDS = 200_000


def load(model: StrPath | None = None, *, threads: int | None = None, device: str = "cpu") -> "Parser":
    """
    A parser with a shipped model, by name, or with a folder that `xling export`, `adapt` or `distill` wrote.

    With no model, tagged input gets `fast` and the rest `accurate`. `threads` defaults to every core.
    """
    return Parser(model, Compute(device=device) if threads is None else Compute(threads, device))


class Parser:
    """Gives trees to sentences. Threads may call it at once, and it can be sent to other processes."""

    def __init__(
        self, model: ModelSource, compute: Compute, options: Options = DEFAULT_OPTIONS, report: Any = None
    ) -> None:
        # How good the model is, if `adapt` or `distill` has just made it.
        self.report = report
        self._source, self._compute, self._options = model, compute, options
        self._opened: dict[object, Model] = {}
        self._lock, self._notices = threading.Lock(), Notices()
        self._open(model or "fast")

    def __reduce__(self) -> tuple[Any, ...]:
        return Parser, (self._source, self._compute, self._options, self.report)

    def with_options(
        self,
        *,
        order: Profile | StrPath | None = None,
        confidence: bool | None = None,
        keep_heads: bool | None = None,
        projective: bool | None = None,
        context: Context | str | None = None,
        language: str | None = None,
        fill: str | Iterable[str] | None = None,
    ) -> "Parser":
        """
        A parser that shares this one's models, and its options but for those given.

        `order` is "auto", "none", a `Profile` or the path of one. "auto" also undoes a `context`, a
        `language` or a `fill`.
        """
        flags = {"confidence": confidence, "keep_heads": keep_heads, "projective": projective}
        changes: dict[str, Any] = {name: value for name, value in flags.items() if value is not None}
        if order is not None:
            is_path = not isinstance(order, Profile) and order not in ("auto", "none")
            changes["order"] = Profile.load(order) if is_path else order  # type: ignore[arg-type]
        if context is not None:
            if not isinstance(context, Context) and context != "auto":
                raise UsageError(
                    f'the context is {context!r:.40}; expected "auto" or one from `Parser.context`'
                )
            changes["context"] = None if context == "auto" else context
        if language is not None:
            changes["language"] = None if language == "auto" else language.strip().lower()
        if fill is not None:
            changes["fill"] = parse_fill(fill)
        other = object.__new__(Parser)
        vars(other).update(vars(self))
        other._options = replace(self._options, **changes)
        return other

    def read(self, path: StrPath, *, format: str | None = None, first_id: int = 1) -> Iterator[Block]:
        """A file's sentences, unparsed, with raw text split as this parser splits it."""

        def split_text(pieces: Iterable[bytes], name: str, first_id: int) -> Iterator[Block]:
            from xling_parser.text.splitting import blocks_of_text_pieces

            return blocks_of_text_pieces(pieces, name, first_id, splitter=self._splitter())

        return read_blocks(path, format, first_id, split_text=split_text)

    def split(self, text: str) -> list[Sentence]:
        """Split raw text into sentences and words, without parsing it."""
        return list(chain.from_iterable(self._blocks_of_text(text)))

    def parse(self, sentences: Iterable[GivenSentence]) -> list[Sentence]:
        """Parse `Sentence`s, or lists of words, of (word, UPOS) pairs or of `Word`s."""
        return list(self._sentences(without_placeholder_tags(blocks_of_words(sentences))))

    def parse_text(self, text: str) -> list[Sentence]:
        """Split raw text into sentences and words, and parse it."""
        return list(self._sentences(self._blocks_of_text(text)))

    def parse_conllu(self, conllu: str) -> list[Sentence]:
        """Parse CoNLL-U that is held in a string."""
        return list(self._sentences(without_placeholder_tags(conllu_from_string(conllu))))

    def parse_file(self, path: StrPath, *, format: str | None = None) -> Iterator[Sentence]:
        """Stream a file's sentences. `format` is as in `xling parse --input`."""
        return self._sentences(self.read(path, format=format))

    def write_file(
        self, path: StrPath, output: StrPath, *, format: str | None = None, force: bool = False
    ) -> None:
        """Parse a file into CoNLL-U, whole or not at all. Only `force` replaces the input's own trees."""
        blocks = self.read(path, format=format)
        if not (force or self._options.keep_heads):
            blocks = refuse_to_wipe_trees(blocks, output)
        with write_whole(output) as file, closing(self.parse_blocks(blocks)) as parsed:
            writer = BlockWriter(file)
            for block in parsed:
                writer.write(block)

    def check(self, block: Block) -> None:
        """Raise the `InputError` that parsing this block would, if any."""
        pipeline.check(self._model_for(block), block, self._options)

    def parse_blocks(
        self, blocks: Iterable[Block], progress: Progress = no_progress
    ) -> Generator[Block, None, None]:
        """A parsed block for each given one, in order. Small blocks share their context."""

        def checked(block: Block) -> Block:
            self.check(block)
            return block

        grouped = windows(map(checked, blocks), self._model_for)
        with closing(map_in_order(self._parse_window, grouped, self._compute.threads, progress)) as parsed:
            for window in parsed:
                yield from window

    def context(self, sentences: Iterable[GivenSentence]) -> Context:
        """The context of sentences in one language, from their first 32,000 words or so."""
        for block in islice(blocks_of_words(sentences), 1):
            model = self._model_for(block)
            self.check(block)
            [passage] = pipeline.read(model, block, model.vectors(block), self._options).passages
            return passage.context
        return Context()

    def score(self, sentence: GivenSentence) -> ScoredSentence:
        """Run the network over a sentence once, to decode it again and again."""
        [block] = blocks_of_words([sentence])
        return ScoredSentence(self._model_for(block), block, self._options)

    def best_trees(self, sentence: GivenSentence, count: int) -> list[RankedTree]:
        """The `count` best trees of a sentence, or all if it has fewer."""
        if count < 1:
            raise UsageError(f"the number of trees is {count}; expected 1 or more")
        return self.score(sentence).best_trees(count)

    def profile(self, path: StrPath, *, format: str | None = None, estimate: bool = False) -> Profile:
        """A file's word order: counted from its trees or, where it has none or with `estimate`, from ours."""
        return self.profile_of_blocks(self.read(path, format=format), estimate=estimate)

    def profile_of_blocks(
        self, blocks: Iterable[Block], *, estimate: bool = False, progress: Progress = no_progress
    ) -> Profile:
        runs = groupby(blocks, lambda block: estimate or NO_HEAD in block.heads)
        parsed = (self.parse_blocks(run, progress) if is_unparsed else run for is_unparsed, run in runs)
        return Profile.from_trees(chain.from_iterable(parsed))

    def adapt(
        self,
        *treebanks: "Source",
        words: StrPath | Iterable[ListedWord] | None = None,
        text: "Source | Iterable[StrPath] | None" = None,
        dev: "Source | None" = None,
        seed: int = 0,
        measure: bool = True,
        status: Callable[[str, float], object] | None = None,
    ) -> "Parser":
        """
        A parser that has learnt from files or sentences, as `xling adapt` does. It needs the `adapt` extra.

        Its `report` says how good it is. Without `measure`, no sentences are held back to find that out.
        `status` hears each phase of the work and the share of it that is done.
        """
        from xling_parser.training.adapting.adaptation import adapt
        from xling_parser.training.fitting import no_status
        from xling_parser.training.material import as_sources, gather

        base = self._main_model
        material = gather(
            treebanks, words, as_sources(text), dev, earlier=base.knowledge, read_file=self.read
        )
        model, report = adapt(
            base,
            material,
            seed=seed,
            measure=measure,
            status=status or no_status,
        )
        return Parser(model, self._compute, replace(self._options, context=None), report)

    def distill(
        self,
        *corpus: "Source",
        sample: int = DEFAULT_SAMPLE_WORDS,
        work: StrPath | None = None,
        seed: int = 0,
        status: Callable[[str, float], object] | None = None,
    ) -> "Parser":
        """
        A small, quick parser that this one teaches on a `sample` of the corpus, as `xling distill` does.

        Its `report` gives their agreement. With a folder `work`, a second call parses nothing again.
        """
        from xling_parser.training.distilling.distillation import distill
        from xling_parser.training.fitting import no_status
        from xling_parser.training.material import blocks_of

        model, report = distill(
            self._main_model,
            chain.from_iterable(blocks_of(source, self.read) for source in corpus),
            sample_words=sample,
            language=self._options.language,
            work=Path(work) if work else None,
            seed=seed,
            status=status or no_status,
        )
        return Parser(model, self._compute, replace(self._options, context=None), report)

    def save(self, folder: StrPath) -> None:
        """Write the model as a folder for `load` and `--model`, whole or not at all."""
        with new_model_folder(folder) as draft:
            write_model(self.stored, draft)

    @property
    def stored(self) -> StoredModel:
        """The model as data."""
        return self._main_model.as_stored()

    @property
    def deprels(self) -> list[str]:
        """The labels that the model can write."""
        model = self._main_model
        full = model.knowledge.morphology.labels if model.knowledge.morphology else []
        return sorted(
            {*model.deprels, *(label for label in full if universal_deprel(label) in model.deprels)}
        )

    @property
    def learnt(self) -> list[Block]:
        """The user's sentences that an adapted model has learnt from."""
        return self._main_model.knowledge.sentences

    @property
    def listed_words(self) -> list[ListedWord]:
        return self._main_model.knowledge.listed_words

    @property
    def _main_model(self) -> Model:
        return self._open(self._source or "accurate")

    def _splitter(self) -> "Splitter | None":
        model = self._main_model
        if model.knowledge.splitter or not model.description.uses_source_languages:
            return model.knowledge.splitter
        from xling_parser.text.splitter import shipped_splitter

        return shipped_splitter(self._options.language)

    def _blocks_of_text(self, text: str) -> Iterator[Block]:
        from xling_parser.text.splitting import blocks_of_text

        return blocks_of_text(text, splitter=self._splitter())

    def _sentences(self, blocks: Iterable[Block]) -> Iterator[Sentence]:
        return chain.from_iterable(self.parse_blocks(blocks))

    def _parse_window(self, blocks: list[Block], progress: Progress) -> list[Block]:
        parsed, passages = pipeline.parse_together(
            self._model_for(blocks[0]), blocks, self._options, progress
        )
        self._notices.unknown_language(blocks, passages)
        for given, result in zip(blocks, parsed, strict=True):
            self._notices.stale_deps(given, result)
        return parsed

    def _model_for(self, block: Block) -> Model:
        if self._source:
            return self._main_model
        name = "accurate" if NO_TAG in block.upos else "fast"
        self._notices.model_chosen(name, block)
        return self._open(name)

    def _open(self, source: StrPath | StoredModel) -> Model:
        with self._lock:
            if source not in self._opened:
                stored = source if isinstance(source, StoredModel) else read_model(source)
                self._opened[source] = start_model(stored, self._compute)
            return self._opened[source]
