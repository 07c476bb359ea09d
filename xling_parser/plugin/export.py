"""From an AllenNLP archive to a model that `xling parse` runs without AllenNLP."""

import io
import shutil
import tarfile
import tempfile
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from allennlp.models.archival import load_archive
from torch import nn

from xling_parser.plugin.models import DependencyParser
from xling_parser.plugin.recurrent import traceable
from xling_parser.runtime.engine import Engine
from xling_parser.runtime.model import DESCRIPTION_FILE, TUNED_FOLDER, save_model
from xling_parser.runtime.words import Words
from xling_parser.treebank.batches import to_offsets
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import StrPath
from xling_parser.word_order.profile import LEANING_COUNT

_SMALLEST_HALVED = 1024


def load_model(archive: StrPath) -> DependencyParser:
    if not Path(archive).is_dir() and not tarfile.is_tarfile(archive):
        raise InputError(archive, None, "this is not an archive that `allennlp train` wrote")
    is_run = Path(archive, "model.tar.gz").exists()
    model = load_archive(Path(archive, "model.tar.gz") if is_run else archive).model
    if not isinstance(model, DependencyParser):
        raise InputError(archive, None, "the archive holds no model of this plugin")
    return model.eval()


def export(archive: StrPath, output: StrPath, *, half: bool = False) -> None:
    """Write the folder `output`, or replace the model there. `half` stores weights in 16 bits."""
    folder = Path(output).resolve()
    if folder.exists() and any(folder.iterdir()) and not (folder / DESCRIPTION_FILE).exists():
        raise ValueError(f"{output} holds other files than a model's; name a new or empty folder")
    model = load_model(archive)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as draft:
        settings = model.settings
        if model.tuned and settings.lexicon:
            settings = replace(
                settings, lexicon=settings.lexicon | model.tuned.save(Path(draft, TUNED_FOLDER))
            )
        save_model(Path(draft), settings, _trace_stages(model, half))
        for path in Path(draft).iterdir():
            if (folder / path.name).is_dir():
                shutil.rmtree(folder / path.name)
            path.replace(folder / path.name)


def _trace_stages(model: DependencyParser, half: bool) -> dict[str, bytes]:
    """Parse made-up sentences, tracing each stage the first time that it is called."""
    network, graphs = model.network, {}
    network.encoder = traceable(network.encoder)

    def run(stage: str, *arrays: np.ndarray) -> Sequence[np.ndarray]:
        if stage not in graphs:
            graphs[stage] = _trace(_Stage(network, network.stage(stage)), arrays, half)
        return network.run(stage, *arrays)

    offsets = to_offsets(np.array([5, 7, 8]))
    words = Words(
        np.zeros(offsets[-1], np.int64),
        offsets,
        np.ones((offsets[-1], model.lexicon.dim), np.float32) if model.lexicon else None,
        np.zeros((len(offsets) - 1, LEANING_COUNT), np.float32) if model.settings.reads_profile else None,
    )
    engine = Engine(model.settings, run)
    engine.predict(words)
    if model.settings.tags_words:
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
