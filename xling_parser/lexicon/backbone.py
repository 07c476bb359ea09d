"""Contextual word vectors from a frozen multilingual transformer."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from xling_parser.compute import Compute
from xling_parser.lexicon.base import Lexicon, Progress, no_progress
from xling_parser.lexicon.cache import cache_path, cached_array
from xling_parser.lexicon.pretrained import Pieces, Pretrained, average_pieces
from xling_parser.treebank.batches import batches, ranges
from xling_parser.treebank.block import Block
from xling_parser.treebank.files import write_whole
from xling_parser.treebank.tags import Field

logger = logging.getLogger(__name__)

# Part of every cache key: raise it when the same settings come to give other vectors.
_RECIPE = 1
# The most pieces in a batch: few enough for the cache of a CPU, or enough to keep a GPU busy.
_CPU_BATCH, _GPU_BATCH = 512, 16384


class WindowBatch(NamedTuple):
    """Windows of pieces, framed as the backbone expects. The outputs at `is_kept` belong to `targets`."""

    ids: np.ndarray  # (window, piece)
    lengths: np.ndarray  # (window,)
    is_kept: np.ndarray  # (window, piece)
    targets: np.ndarray  # (kept piece,) places in `Pieces.ids`


def windows(start: int, stop: int, width: int) -> Iterator[tuple[int, int, int, int]]:
    """Cover a range with windows (start, stop, kept start, kept stop) that keep each place once."""
    margin, kept = width // 4, start
    while kept < stop:
        left = max(start, min(kept - margin, stop - width))
        right = min(stop, left + width)
        kept_stop = stop if right == stop else right - margin
        yield left, right, kept, kept_stop
        kept = kept_stop


class Backbone(Lexicon):
    """
    The mean of some layers' outputs, over a word's pieces. Layers above those are never run.

    `updates` is safetensors data. A linear layer with `NAME.up` and `NAME.down` there gains their product.
    """

    def __init__(
        self,
        *,
        model: str,
        layers: Sequence[int],
        dim: int,
        compute: Compute,
        revision: str | None = None,
        quantize: bool = True,
        updates: bytes | None = None,
    ) -> None:
        super().__init__(dim, compute)
        self.source, self.layers = Pretrained(model, revision, dim), sorted(layers)
        self.quantize = quantize and compute.device == "cpu"
        self._updates = updates

    @cached_property
    def _key(self) -> tuple[object, ...]:
        digests = [hashlib.sha256(self._updates).hexdigest()] if self._updates else []
        return _RECIPE, self.source.identity, self.layers, self.quantize, *digests

    @cached_property
    def _session(self) -> Any:
        path = cache_path("backbones", *self._key, suffix=".onnx")
        if not path.exists():
            from xling_parser.lexicon.backbone_graph import build_backbone

            logger.info("Preparing %s, once", self.source.name)
            with write_whole(path) as file:
                file.write(build_backbone(self.source, self.layers, self._updates, quantize=self.quantize))
        return self.compute.session(str(path))

    @cached_property
    def _positions(self) -> np.ndarray:
        """What is added to the piece at each position. RoBERTa starts counting after its padding id."""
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
        spans = np.array([w for pair in zip(bounds, bounds[1:], strict=False) for w in windows(*pair, width)])
        for batch in batches(spans[:, 1] - spans[:, 0] + 2, _CPU_BATCH if device == "cpu" else _GPU_BATCH):
            start, stop, kept_start, kept_stop = spans[batch].T[:, :, None]
            # Shape: (window, piece)
            places = start - 1 + np.arange((stop - start).max() + 2)
            ids = np.where(places < stop, pieces.ids.take(places, mode="clip"), closing)
            ids[:, 0] = opening
            is_kept = (kept_start <= places) & (places < kept_stop)
            targets = ranges(kept_start[:, 0], (kept_stop - kept_start)[:, 0])
            yield WindowBatch(ids, (stop - start + 2)[:, 0].astype(np.int32), is_kept, targets)

    def vectors(self, block: Block, progress: Progress = no_progress) -> np.ndarray:
        pieces = self.split(block)
        starts_word = np.zeros(len(pieces.ids), bool)
        starts_word[pieces.offsets[:-1]] = True
        outputs = np.empty((len(pieces.ids), self.dim), np.float16)
        for batch in self.window_batches(pieces, block.offsets, self.compute.device):
            embedded = self.source.piece_table[batch.ids] + self._positions[: batch.ids.shape[1]]
            [hidden] = self._session.run(None, {"embedded": embedded, "lengths": batch.lengths})
            outputs[batch.targets] = hidden[batch.is_kept]
            progress(int(starts_word[batch.targets].sum()))
        return average_pieces(outputs, pieces.offsets).astype(np.float16)

    def reusable_vectors(self, block: Block) -> np.ndarray:
        forms = block.column(Field.FORM)
        text = hashlib.sha256(repr(forms.values).encode() + forms.ids.tobytes() + block.offsets.tobytes())
        return cached_array(cache_path("features", *self._key, text.hexdigest()), lambda: self.vectors(block))
