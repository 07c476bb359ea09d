"""The files of a BERT-like model, from Hugging Face or a folder."""

import json
import logging
import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from xling_parser.lexicon.cache import cache_path, cached_array, file_identity
from xling_parser.treebank.batches import ranges, to_offsets
from xling_parser.treebank.errors import InputError

logger = logging.getLogger(__name__)

# A longer word is a URL or noise, and its first pieces say as much.
MAX_WORD_PIECES = 16
_BERT_TYPES = ("bert", "roberta", "xlm-roberta", "camembert")
_SPACE_MARK = "\u2581"
# Thai, Lao, Myanmar, Khmer, kana, Han and their punctuation.
_SPACELESS_SCRIPT = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f]"
)


class Pieces(NamedTuple):
    """Word `i` is `ids[offsets[i]:offsets[i + 1]]`, which is never empty."""

    ids: np.ndarray
    offsets: np.ndarray

    def take(self, words: np.ndarray) -> "Pieces":
        counts = np.diff(self.offsets)[words]
        return Pieces(self.ids[ranges(self.offsets[words], counts)], to_offsets(counts))

    def part(self, words: slice) -> "Pieces":
        offsets = self.offsets[words.start : words.stop + 1]
        return Pieces(self.ids[offsets[0] : offsets[-1]], offsets - offsets[0])

    @classmethod
    def join(cls, parts: Sequence["Pieces"]) -> "Pieces":
        counts = np.concatenate([part.offsets[1:] - part.offsets[:-1] for part in parts])
        return cls(np.concatenate([part.ids for part in parts]), to_offsets(counts))


def average_pieces(vectors: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """(piece, feature) to (word, feature)."""
    counts = np.diff(offsets)
    totals = vectors[offsets[:-1]].astype(np.float32)
    for step in range(1, counts.max()):
        longer = np.flatnonzero(counts > step)
        totals[longer] += vectors[offsets[longer] + step]
    return totals / counts[:, None].astype(np.float32)


class Pretrained:
    """Each file is fetched when first needed, and found offline afterwards."""

    def __init__(self, name: str, revision: str | None, dim: int) -> None:
        self.name, self.revision, self._dim = name, revision, dim

    def file(self, filename: str) -> Path:
        if Path(self.name).is_dir():
            return Path(self.name, filename)
        from huggingface_hub import try_to_load_from_cache

        try:
            path = try_to_load_from_cache(self.name, filename, revision=self.revision)
            return Path(path) if isinstance(path, str) else self._download(filename)
        # The client passes on the errors of whichever HTTP library its release uses.
        except Exception as error:
            reason = str(error).strip().partition("\n")[0] or type(error).__name__
            cause = f"not a folder, and {filename} could not be downloaded from huggingface.co: {reason}"
            raise InputError(self.name, None, cause) from error

    def _download(self, filename: str) -> Path:
        from huggingface_hub import constants, hf_hub_download

        # The client would report the installed libraries and the program that runs it. Its compiled part
        # reads the variable.
        constants.HF_HUB_DISABLE_TELEMETRY = True
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        logger.warning("Downloading %s of %s from huggingface.co, once", filename, self.name)
        return Path(hf_hub_download(self.name, filename, revision=self.revision))

    def _load(self, filename: str, load: Callable[[Path], Any]) -> Any:
        path = self.file(filename)
        path.stat()
        try:
            return load(path)
        # Each library has errors of its own for a damaged file.
        except Exception as error:
            cause = f"this file cannot be read ({error}); if it is a download, delete it to fetch it again"
            raise InputError(path.resolve(), None, cause) from error

    @cached_property
    def config(self) -> dict[str, Any]:
        return dict(self._load("config.json", lambda path: json.loads(path.read_bytes())))

    def require_bert_layout(self) -> None:
        """Refuse a model whose layers are not those that we build from its weights."""
        expected = {
            "model_type": _BERT_TYPES,
            "hidden_act": ("gelu",),
            "position_embedding_type": ("absolute", None),
            "is_decoder": (False, None),
        }
        for key, values in expected.items():
            if self.config.get(key) not in values:
                cause = f"its {key} is {self.config.get(key)!r}; expected BERT or RoBERTa, with GELU"
                raise InputError(self.name, None, cause)

    @cached_property
    def identity(self) -> tuple[str, int, int]:
        return file_identity(self.file("model.safetensors"))

    def weight(self, name: str) -> np.ndarray:
        """A tensor by its name in `transformers.BertModel`, whatever the checkpoint's prefix."""
        from safetensors import safe_open

        spellings = (name, name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"))
        with self._load("model.safetensors", lambda path: safe_open(path, "np")) as weights:
            for key in weights.keys():  # noqa: SIM118 (not a dict)
                if key.endswith(spellings):
                    return np.asarray(weights.get_tensor(key), np.float32)
        raise InputError(self.name, None, f"there is no tensor {name}; a BERT or RoBERTa model is needed")

    @cached_property
    def piece_table(self) -> np.ndarray:
        """The input embeddings, memory-mapped. Shape: (piece, feature)"""
        if self.config["hidden_size"] != self._dim:
            cause = f"its vectors have {self.config['hidden_size']} features, but `dim` is {self._dim}"
            raise InputError(self.name, None, cause)
        return cached_array(
            cache_path("tables", self.identity),
            lambda: self.weight("embeddings.word_embeddings.weight").astype(np.float16),
        )

    @cached_property
    def tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = self._load("tokenizer.json", lambda path: Tokenizer.from_file(str(path)))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        # A word such as `<s>` is text.
        tokenizer.encode_special_tokens = True
        return tokenizer

    def split(self, forms: Sequence[str]) -> Pieces:
        """A form that has no pieces, such as a zero-width space, gets the unknown piece."""
        unknown = [self.tokenizer.token_to_id("<unk>") or self.tokenizer.token_to_id("[UNK]") or 0]
        words = [
            self._piece_ids(unicodedata.normalize("NFC", form))[:MAX_WORD_PIECES] or unknown for form in forms
        ]
        ids = np.array([piece for word in words for piece in word], np.int64)
        return Pieces(ids, np.cumsum([0, *map(len, words)]))

    def _piece_ids(self, form: str) -> list[int]:
        tokenizer = self.tokenizer
        encoding = tokenizer.encode(form, add_special_tokens=False)
        # SentencePiece puts a space before each word, which it has never met in these scripts.
        if _SPACELESS_SCRIPT.match(form) and "".join(encoding.tokens).startswith(_SPACE_MARK):
            return [piece.id for piece in tokenizer.model.tokenize("".join(encoding.tokens)[1:])]
        return list(encoding.ids)
