"""A network's stages as ONNX graphs."""

import copy
import io
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnx
import torch
from torch import nn

from xling_parser.nn.network import Network
from xling_parser.plugin.recurrent import traceable
from xling_parser.runtime.engine import Engine
from xling_parser.runtime.settings import ModelSettings
from xling_parser.runtime.words import Words
from xling_parser.treebank.batches import to_offsets
from xling_parser.word_order.profile import PROFILE_SIZE

_SMALLEST_HALVED = 1024


def trace_stages(network: Network, settings: ModelSettings, *, half: bool = False) -> dict[str, bytes]:
    """Parse made-up sentences, tracing each stage the first time that it is called."""
    network, graphs = copy.deepcopy(network).eval(), {}
    network.encoder = traceable(network.encoder)

    def run(stage: str, *arrays: np.ndarray) -> Sequence[np.ndarray]:
        if stage not in graphs:
            graphs[stage] = _trace(_Stage(network, network.stage(stage)), arrays, half)
        return network.run(stage, *arrays)

    offsets = to_offsets(np.array([5, 7, 8]))
    words = Words(
        np.zeros(offsets[-1], np.int64),
        offsets,
        np.ones((offsets[-1], settings.lexicon["dim"]), np.float32) if settings.lexicon else None,
        np.zeros((len(offsets) - 1, PROFILE_SIZE), np.float32) if settings.reads_profile else None,
        flags=np.ones((offsets[-1], len(settings.features)), np.bool_) if settings.features else None,
    )
    engine = Engine(settings, run)
    engine.predict(words)
    if settings.tags_words:
        engine.tag(words)
    return graphs


class _Stage(nn.Module):
    def __init__(self, owner: nn.Module, function: Callable[..., Any]) -> None:
        super().__init__()
        self.owner, self._call = owner, lambda *tensors: function(*tensors)

    def forward(self, *tensors: torch.Tensor) -> Any:
        return self._call(*tensors)


def _trace(stage: _Stage, arrays: Sequence[np.ndarray], half: bool) -> bytes:
    names = [f"input{index}" for index in range(len(arrays))]
    axes = {
        name: {axis: f"{name}_{axis}" for axis in range(array.ndim)}
        for name, array in zip(names, arrays, strict=True)
    }
    buffer = io.BytesIO()
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        tensors = tuple(torch.as_tensor(array) for array in arrays)
        torch.onnx.export(
            stage.eval(),
            tensors,
            buffer,  # type: ignore[arg-type]
            input_names=names,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    if half:
        _halve_weights(model.graph)
    return bytes(model.SerializeToString())


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Store large weights in 16 bits. The runtime widens them once, as it loads."""
    for weight in graph.initializer:
        array, name = onnx.numpy_helper.to_array(weight), weight.name
        if array.dtype == np.float32 and array.size >= _SMALLEST_HALVED:
            weight.CopyFrom(onnx.numpy_helper.from_array(array.astype(np.float16), f"{name}.half"))
            graph.node.insert(
                0, onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            )
