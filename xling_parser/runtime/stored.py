"""A model as data: a description, named weights and weightless graphs. It holds no code and no pickle."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np
import safetensors.numpy

from xling_parser.runtime.description import Description

FORMAT, VERSION = "xling-model", 4
DESCRIPTION_FILE, WEIGHTS_FILE, GRAPH_SUFFIX = "model.json", "weights.safetensors", ".onnx"
# A fine-tuned backbone and a fallback model are kept in these folders of the model's.
TUNED_FOLDER, FALLBACK_FOLDER = "backbone", "fallback"
# Weights that are not the network's: a backbone's low-rank updates, and the n-grams that have embeddings.
UPDATES_PREFIX, NGRAM_KEYS = "backbone.", "ngram_keys"
_SMALLEST_HALVED = 1024


class Manifest(msgspec.Struct, omit_defaults=True):
    """The content of `model.json`. A fallback is named by the SHA-256 of its own `model.json`."""

    format: str
    version: int
    description: Description
    sha256: dict[str, str]
    fallback: str | None = None


@dataclass(frozen=True, eq=False)
class StoredModel:
    description: Description
    # By their names in the torch network, which are also their names in the graphs.
    weights: dict[str, np.ndarray]
    # An ONNX graph for each stage of the network.
    graphs: dict[str, bytes]
    fallback: "StoredModel | None" = None
    # What an adapted or distilled model knows of its language besides: see `knowledge`.
    knowledge: dict[str, bytes] = field(default_factory=dict)
    # The folder of a fine-tuned backbone.
    tuned_backbone: Path | None = None

    @property
    def updates(self) -> dict[str, np.ndarray]:
        return {
            name.removeprefix(UPDATES_PREFIX): weight
            for name, weight in self.weights.items()
            if name.startswith(UPDATES_PREFIX)
        }

    def own_files(self) -> dict[str, bytes]:
        """The files of its folder, without those of the fallback and the backbone."""
        files = {WEIGHTS_FILE: safetensors.numpy.save(self.weights), **self.knowledge}
        files |= {stage + GRAPH_SUFFIX: graph for stage, graph in self.graphs.items()}
        fallback = digest(self.fallback.own_files()[DESCRIPTION_FILE]) if self.fallback else None
        digests = {name: digest(data) for name, data in sorted(files.items())}
        manifest = msgspec.json.encode(Manifest(FORMAT, VERSION, self.description, digests, fallback))
        return files | {DESCRIPTION_FILE: msgspec.json.format(manifest, indent=1) + b"\n"}


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def halved(weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The large weights in 16 bits. They are widened once, on loading."""
    return {
        name: weight.astype(np.float16)
        if weight.dtype == np.float32 and weight.size >= _SMALLEST_HALVED
        else weight
        for name, weight in weights.items()
    }


def widened(weight: np.ndarray) -> np.ndarray:
    return weight.astype(np.float32) if weight.dtype == np.float16 else weight
