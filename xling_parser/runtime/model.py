"""A model that is ready to run."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from msgspec import structs

from xling_parser.compute import Compute
from xling_parser.lexicon.base import Lexicon, Progress, no_progress
from xling_parser.lexicon.ngrams import NgramIndex
from xling_parser.runtime.description import Description
from xling_parser.runtime.knowledge import Knowledge
from xling_parser.runtime.storage import read_model
from xling_parser.runtime.stored import NGRAM_KEYS, StoredModel, widened
from xling_parser.runtime.words import BatchSize
from xling_parser.treebank.block import Block
from xling_parser.treebank.features import FeatureFlags
from xling_parser.treebank.files import StrPath
from xling_parser.treebank.tags import ROOT_DEPREL
from xling_parser.trees.beam import RunStage

# A graph model pays for padding, and its batches should stay in the cache. A beam search pays for each
# step, and a GPU for each call.
_GRAPH_BATCH, _STACK_BATCH, _GPU_BATCH = BatchSize(1024, 32), BatchSize(4096, 1024), BatchSize(16384, 8192)
# A backbone spreads one block over every thread, so blocks take turns.
_LEXICON_LOCK = threading.Lock()


@dataclass(frozen=True, eq=False)
class Model:
    """`run` calls a stage of the network, in ONNX Runtime or in torch. Threads may share a model."""

    description: Description
    run: RunStage
    lexicon: Lexicon | None = None
    # Reads the tags alone where the words are doubted. Without one, the network itself does.
    fallback: "Model | None" = None
    ngrams: NgramIndex | None = None
    knowledge: Knowledge = field(default_factory=lambda: Knowledge({}))
    device: str = "cpu"
    # What it was started from, unless it runs in torch.
    stored: StoredModel | None = None

    def as_stored(self) -> StoredModel:
        assert self.stored is not None
        return self.stored

    @cached_property
    def deprels(self) -> list[str]:
        """The network's labels, and then `root`."""
        return [*self.description.deprels, ROOT_DEPREL]

    @property
    def batch_size(self) -> BatchSize:
        if self.device != "cpu":
            return _GPU_BATCH
        return _STACK_BATCH if self.description.beam_size else _GRAPH_BATCH

    @cached_property
    def fallback_labels(self) -> np.ndarray:
        """The fallback's number for each of the network's labels, or -1."""
        known = self.fallback.description.deprels if self.fallback else []
        return np.array([known.index(label) if label in known else -1 for label in self.description.deprels])

    @cached_property
    def _feature_flags(self) -> FeatureFlags:
        return FeatureFlags(self.description.features)

    def read_feats(self, block: Block) -> np.ndarray | None:
        return self._feature_flags(block) if self.description.features else None

    def vectors(self, block: Block, progress: Progress = no_progress) -> np.ndarray | None:
        if self.lexicon is None:
            return None
        with _LEXICON_LOCK:
            return self.lexicon.vectors(block, progress)


def load_model(name: StrPath, compute: Compute | None = None) -> Model:
    return start_model(read_model(name), compute or Compute())


def start_model(stored: StoredModel, compute: Compute) -> Model:
    """Run a stored model in ONNX Runtime."""
    settings, lexicon = stored.description.lexicon, None
    if settings:
        from xling_parser.lexicon.kinds import create_lexicon

        if stored.tuned_backbone:
            settings = structs.replace(settings, model=str(stored.tuned_backbone))
        lexicon = create_lexicon(settings, compute, stored.updates)
    return Model(
        stored.description,
        # The networks are small, so threads do better on a block each.
        stage_runner(stored.graphs, stored.weights, replace(compute, threads=1)),
        lexicon,
        fallback=start_model(stored.fallback, compute) if stored.fallback else None,
        ngrams=NgramIndex(stored.weights[NGRAM_KEYS]) if NGRAM_KEYS in stored.weights else None,
        knowledge=Knowledge(stored.knowledge),
        device=compute.device,
        stored=stored,
    )


def stage_runner(
    graphs: Mapping[str, bytes], weights: Mapping[str, np.ndarray], compute: Compute
) -> RunStage:
    """Arrays are matched to a graph's inputs by name or, where they have none, by position."""
    sessions = {}
    for stage, graph in graphs.items():
        used = {name: widened(weight) for name, weight in weights.items() if _mentions(graph, name)}
        sessions[stage] = compute.session(graph, used)
    input_names = {stage: [node.name for node in session.get_inputs()] for stage, session in sessions.items()}

    def run(stage: str, *arrays: np.ndarray, **named: np.ndarray) -> list[np.ndarray]:
        names = input_names[stage]
        given = dict(zip(names, arrays, strict=False)) | named
        return list(sessions[stage].run(None, {name: given[name] for name in names}))

    return run


def _mentions(graph: bytes, weight_name: str) -> bool:
    """A graph gives `weight_location` as the place of each weight that it leaves out."""
    return weight_location(weight_name).encode() in graph


def weight_location(name: str) -> str:
    return f"[{name}]"
