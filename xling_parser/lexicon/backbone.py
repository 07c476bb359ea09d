"""Contextual word vectors from a multilingual transformer."""

import hashlib
import logging
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from xling_parser.compute import Compute
from xling_parser.lexicon.base import Lexicon, Progress, no_progress
from xling_parser.lexicon.cache import cache_path, cached_array, cached_file
from xling_parser.lexicon.pretrained import Pieces, Pretrained, average_pieces
from xling_parser.treebank.batches import batches, ranges
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.tags import Field

logger = logging.getLogger(__name__)

# Part of every cache key: raise it when the same settings come to give other vectors.
_RECIPE = 2
# The most pieces in a batch: few enough for the cache of a CPU, or enough to keep a GPU busy.
_CPU_BATCH, _GPU_BATCH = 512, 16384


class WindowBatch(NamedTuple):
    """Windows of pieces, framed as the backbone expects. The outputs at `is_kept` belong to `targets`."""

    ids: np.ndarray  # (window, piece)
    lengths: np.ndarray  # (window,)
    is_kept: np.ndarray  # (window, piece)
    targets: np.ndarray  # (kept piece,) places in `Pieces.ids`
    word_numbers: np.ndarray  # (window, piece) counted within the window; each end of the frame is a word

    @property
    def word_counts(self) -> np.ndarray:
        return np.asarray(self.word_numbers[:, -1] + 1, np.int32)

    @property
    def pooling(self) -> np.ndarray:
        """The matrices that average each word's pieces. Shape: (window, word, piece)"""
        is_piece = np.arange(self.ids.shape[1]) < self.lengths[:, None]
        belongs = self.word_numbers[:, None] == np.arange(self.word_numbers.max() + 1)[:, None]
        belongs &= is_piece[:, None]
        return np.asarray(belongs / belongs.sum(2, keepdims=True).clip(1), np.float32)


def windows(start: int, stop: int, width: int) -> Iterator[tuple[int, int, int, int]]:
    """Cover a range with windows (start, stop, kept start, kept stop) that keep each place once."""
    margin, kept = width // 4, start
    while kept < stop:
        left = max(start, min(kept - margin, stop - width))
        right = min(stop, left + width)
        kept_stop = stop if right == stop else right - margin
        yield left, right, kept, kept_stop
        kept = kept_stop


def updates_digest(updates: Mapping[str, np.ndarray]) -> str:
    arrays = (updates[name].astype(np.float32).tobytes() for name in sorted(updates))
    return hashlib.sha256(b"".join(arrays)).hexdigest()


class Backbone(Lexicon):
    """
    The mean of some layers' outputs, over a word's pieces. Layers above those are never run.

    A linear layer with `NAME.up` and `NAME.down` in `updates` gains their product. The layers above
    `pool_after` read the mean of each word's pieces, which is less work.
    """

    reads_sentences_alone = True

    def __init__(
        self,
        *,
        model: str,
        layers: Sequence[int],
        dim: int,
        compute: Compute,
        revision: str | None = None,
        quantize: bool = True,
        pool_after: int | None = None,
        updates: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        super().__init__(dim, compute)
        self.source, self.layers = Pretrained(model, revision, dim), sorted(layers)
        self.quantize = quantize and compute.device == "cpu"
        if pool_after is not None and not 1 <= pool_after <= self.layers[0]:
            raise UsageError(f"`pool_after` is {pool_after}; expected a layer from 1 to {self.layers[0]}")
        self.pool_after, self.updates = pool_after, updates or {}

    @cached_property
    def _key(self) -> tuple[object, ...]:
        updates = updates_digest(self.updates)
        return _RECIPE, self.source.identity, self.layers, self.pool_after, self.quantize, updates

    @property
    def graph_path(self) -> Path:
        """Where the converted backbone is cached."""
        return cache_path("backbones", *self._key, suffix=".onnx")

    @cached_property
    def _session(self) -> Any:
        def write(file: IO[bytes]) -> None:
            from xling_parser.lexicon.backbone_graph import build_backbone

            logger.info("Preparing %s, once", self.source.name)
            file.write(
                build_backbone(
                    self.source, self.layers, self.updates, pool_after=self.pool_after, quantize=self.quantize
                )
            )

        return cached_file(self.graph_path, write, lambda path: self.compute.session(str(path)))

    @cached_property
    def _positions(self) -> np.ndarray:
        """What is added to the piece at each position. RoBERTa starts counting after its padding id."""
        self.source.require_bert_layout()
        config, weight = self.source.config, self.source.weight
        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        return np.asarray(
            weight("position_embeddings.weight")[first:] + weight("token_type_embeddings.weight")[0]
        )

    def split(self, block: Block) -> Pieces:
        forms = block.column(Field.FORM)
        return self.source.split(forms.values).take(forms.ids)

    def window_batches(
        self, pieces: Pieces, sentence_offsets: np.ndarray, device: str
    ) -> Iterator[WindowBatch]:
        opening, closing = self.source.tokenizer.encode("").ids
        bounds = pieces.offsets[sentence_offsets].tolist()
        width = len(self._positions) - 2
        word_of_piece = np.repeat(np.arange(len(pieces.offsets) - 1), np.diff(pieces.offsets))
        spans = np.array([w for pair in zip(bounds, bounds[1:], strict=False) for w in windows(*pair, width)])
        for batch in batches(spans[:, 1] - spans[:, 0] + 2, _CPU_BATCH if device == "cpu" else _GPU_BATCH):
            start, stop, kept_start, kept_stop = spans[batch].T[:, :, None]
            # Shape: (window, piece)
            places = start - 1 + np.arange((stop - start).max() + 2)
            ids = np.where(places < stop, pieces.ids.take(places, mode="clip"), closing)
            ids[:, 0] = opening
            is_kept = (kept_start <= places) & (places < kept_stop)
            targets = ranges(kept_start[:, 0], (kept_stop - kept_start)[:, 0])
            numbers = word_of_piece[places.clip(start, stop - 1)] - word_of_piece[start]
            numbers += (places >= start).astype(np.int64) + (places >= stop)
            yield WindowBatch(ids, (stop - start + 2)[:, 0].astype(np.int32), is_kept, targets, numbers)

    def vectors(self, block: Block, progress: Progress = no_progress) -> np.ndarray:
        pieces = self.split(block)
        starts_word = np.zeros(len(pieces.ids), bool)
        starts_word[pieces.offsets[:-1]] = True
        outputs = np.empty((len(pieces.ids), self.dim), np.float16)
        for batch in self.window_batches(pieces, block.offsets, self.compute.device):
            outputs[batch.targets] = self._encode(batch)
            progress(int(starts_word[batch.targets].sum()))
        return average_pieces(outputs, pieces.offsets).astype(np.float16)

    def _encode(self, batch: WindowBatch) -> np.ndarray:
        """Shape: (kept piece, feature)"""
        embedded = self.source.piece_table[batch.ids] + self._positions[: batch.ids.shape[1]]
        inputs = {"embedded": embedded, "lengths": batch.lengths}
        if self.pool_after is None:
            return np.asarray(self._session.run(None, inputs)[0][batch.is_kept])
        [words] = self._session.run(
            None, inputs | {"pooling": batch.pooling, "pooled_lengths": batch.word_counts}
        )
        return np.asarray(words[np.nonzero(batch.is_kept)[0], batch.word_numbers[batch.is_kept]])

    def reusable_vectors(self, block: Block) -> np.ndarray:
        forms = block.column(Field.FORM)
        text = hashlib.sha256(repr(forms.values).encode() + forms.ids.tobytes() + block.offsets.tobytes())
        return cached_array(cache_path("features", *self._key, text.hexdigest()), lambda: self.vectors(block))
