"""A network's stages as ONNX graphs that name their weights and do not hold them."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import torch
from torch import nn

from xling_parser.lexicon.ngrams import NGRAMS_PER_WORD
from xling_parser.nn.network import Network
from xling_parser.runtime.decoding import predict
from xling_parser.runtime.description import Description
from xling_parser.runtime.model import Model, weight_location
from xling_parser.runtime.tagging import tag
from xling_parser.runtime.words import Words
from xling_parser.training.networks import input_sizes
from xling_parser.treebank.batches import to_offsets
from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.tags import ROOT_TAG
from xling_parser.trees.beam import RunStage

# The sentence lengths of the batch that is traced, and of those that the result is checked on.
_TRACED_LENGTHS, _CHECKED_LENGTHS = (5, 7, 8), ((1,), (2, 3, 11, 12), (34, 35))
_TOLERANCE = 2e-3


def trace_stages(network: Network, description: Description) -> dict[str, bytes]:
    """Parse made-up sentences, tracing each stage the first time that it is called."""
    graphs, was_training = {}, network.training

    def run(stage: str, *arrays: np.ndarray, **named: np.ndarray) -> Sequence[np.ndarray]:
        if stage not in graphs:
            graphs[stage] = _trace(network, stage, arrays, named)
        return network.run(stage, *arrays, **named)

    network.eval()
    _call_every_stage(description, run, _TRACED_LENGTHS)
    network.train(was_training)
    return graphs


def check_stages(network: Network, description: Description, exported: RunStage) -> None:
    """Refuse an export that differs from `network` on other shapes: tracing freezes Python's branches."""

    def run(stage: str, *arrays: np.ndarray, **named: np.ndarray) -> Sequence[np.ndarray]:
        expected = network.run(stage, *arrays, **named)
        cause = f"the exported stage `{stage}` differs from the network on sentences of other lengths"
        advice = "its code must treat every length alike, with no Python branch or loop that depends on one"
        try:
            found = exported(stage, *arrays, **named)
        # ONNX Runtime's errors share no base class.
        except Exception as error:
            raise UsageError(f"{cause}; {advice}") from error
        for ours, theirs in zip(found, expected, strict=True):
            if ours.shape != theirs.shape:
                raise UsageError(f"{cause}; {advice}")
            is_compared = named["mask"] if stage == "encode" else np.ones(len(ours), np.bool_)
            # Whole numbers are choices, which a near tie may turn.
            if ours.dtype.kind == "f" and not np.allclose(
                ours[is_compared], theirs[is_compared], _TOLERANCE, _TOLERANCE
            ):
                raise UsageError(f"{cause}; {advice}")
        return expected

    for lengths in _CHECKED_LENGTHS:
        _call_every_stage(description, run, lengths)


def _call_every_stage(description: Description, run: RunStage, lengths: Sequence[int]) -> None:
    random, count = np.random.default_rng(0), sum(lengths)
    sizes = input_sizes(description)

    def made_up(rows: int, size: int) -> np.ndarray | None:
        return random.normal(0, 0.3, (rows, size)).astype(np.float32) if size else None

    words = Words(
        random.integers(ROOT_TAG, size=count),
        to_offsets(np.array(lengths)),
        vectors=made_up(count, sizes.vectors),
        feats=random.random((count, sizes.feats)) < 0.1 if sizes.feats else None,
        cues=made_up(count, sizes.cues),
        spellings=made_up(count, sizes.spellings),
        profiles=made_up(len(lengths), sizes.profile),
    )
    model = Model(description, run)
    predict(model, words, words.sentences)
    if description.tags_words:
        tag(model, words, words.sentences)
    if description.reads_spelling:
        run("spell", random.integers(2, size=(count, NGRAMS_PER_WORD)))


class _Stage(nn.Module):
    """One stage as a module of positional inputs, of which the last are the `named` ones."""

    def __init__(self, network: Network, stage: str, named: Sequence[str]) -> None:
        super().__init__()
        self.network, self._stage, self._named = network, stage, named

    def forward(self, *tensors: torch.Tensor) -> Any:
        unnamed = len(tensors) - len(self._named)
        named = dict(zip(self._named, tensors[unnamed:], strict=True))
        return self.network.call_stage(self._stage, *tensors[:unnamed], **named)


def _trace(network: Network, stage: str, arrays: Sequence[np.ndarray], named: dict[str, np.ndarray]) -> bytes:
    inputs = {f"input{index}": array for index, array in enumerate(arrays)} | named
    buffer = io.BytesIO()
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _Stage(network, stage, list(named)).eval(),
            tuple(torch.as_tensor(array) for array in inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            dynamic_axes={name: {n: f"{name}_{n}" for n in range(a.ndim)} for name, a in inputs.items()},
            opset_version=17,
            dynamo=False,
            # With these, the weights become inputs under their own names. The runtime folds them as it loads.
            export_params=False,
            do_constant_folding=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    _refer_to_weights(model.graph, network.state_dict(), given=list(inputs))
    return bytes(model.SerializeToString())


def _refer_to_weights(graph: onnx.GraphProto, weights: dict[str, torch.Tensor], given: list[str]) -> None:
    """Turn the inputs that are weights into constants that are stored elsewhere."""
    renamed = {
        value.name: value.name.removeprefix("network.") for value in graph.input if value.name not in given
    }
    for value in [value for value in graph.input if value.name in renamed]:
        name = renamed[value.name]
        constant = graph.initializer.add(name=name, dims=weights[name].shape)
        constant.data_type, constant.data_location = (
            value.type.tensor_type.elem_type,
            onnx.TensorProto.EXTERNAL,
        )
        constant.external_data.add(key="location", value=weight_location(name))
        graph.input.remove(value)
    for node in graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]
        node.ClearField("name")
