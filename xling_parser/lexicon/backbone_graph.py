"""The lower layers of a BERT or RoBERTa checkpoint as an ONNX graph, so that running them needs no torch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import safetensors.numpy
from onnx import TensorProto, helper, numpy_helper

from xling_parser.lexicon.pretrained import Pretrained

# With more than 7 bits, pairs of products overflow the 16-bit sums of AVX2.
_WEIGHT_LEVELS = 63
_OUTLIERS = 16
_RUNTIME_DOMAIN = "com.microsoft"


def build_backbone(
    source: Pretrained, layers: Sequence[int], updates: bytes | None, *, quantize: bool
) -> bytes:
    """
    A graph from `embedded` (batch, piece, feature), the sum of piece and position embeddings, and
    `lengths` (batch,) to the mean of the outputs of `layers`, counted from 1.
    """
    graph = _Graph(source, safetensors.numpy.load(updates) if updates else {}, quantize)
    hidden = graph.normalize("embedded", "embeddings.LayerNorm")
    outputs = []
    for layer in range(max(layers)):
        hidden = graph.layer(hidden, f"encoder.layer.{layer}.")
        if layer + 1 in layers:
            outputs.append(hidden[0])
    return graph.serialize(graph.add("Mean", *outputs))


# The output of a layer norm, with the features that it may make far larger than the rest.
_Hidden = tuple[str, np.ndarray]


class _Graph:
    def __init__(self, source: Pretrained, updates: dict[str, np.ndarray], quantize: bool) -> None:
        self.source, self.updates, self.quantize = source, updates, quantize
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        # A feature that the layer norms keep enlarging grows into an outlier.
        self.emphasis = np.zeros(source.config["hidden_size"])

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        """Append a node, and return the name of its output."""
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(operator, names, [f"value{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def parameters(self, module: str) -> tuple[np.ndarray, np.ndarray]:
        weight = self.source.weight(f"{module}.weight")
        if f"{module}.up" in self.updates:
            weight = weight + self.updates[f"{module}.up"].astype(np.float32) @ self.updates[f"{module}.down"]
        return weight, self.source.weight(f"{module}.bias")

    def normalize(self, value: str, module: str) -> _Hidden:
        gain, bias = self.parameters(module)
        epsilon = self.source.config["layer_norm_eps"]
        self.emphasis = self.emphasis + np.abs(gain) + np.abs(bias)
        outliers = np.argsort(-self.emphasis, kind="stable")[:_OUTLIERS]
        return self.add("LayerNormalization", value, gain, bias, epsilon=epsilon), outliers

    def linear(self, value: str, modules: Sequence[str], outliers: np.ndarray | None = None) -> list[str]:
        """Apply each module to `value`. The features in `outliers` are left in floating point."""
        parameters = [self.parameters(module) for module in modules]
        if not self.quantize:
            return [self.add("Add", self.add("MatMul", value, weight.T), bias) for weight, bias in parameters]
        is_ordinary = np.ones(parameters[0][0].shape[1], np.float32)
        if outliers is not None:
            is_ordinary[outliers] = 0
            outlying = self.add("MatMul", value, np.eye(len(is_ordinary), dtype=np.float32)[:, outliers])
            value = self.add("Mul", value, is_ordinary)
        # Each piece has its own scale. The runtime's dynamic quantisation has one for the whole
        # batch, which would make a sentence depend on its batch mates.
        largest = self.add("ReduceMax", self.add("Abs", value), axes=[-1])
        step, zero = np.array(1 / 127, np.float32), np.array(128, np.uint8)
        levels = self.add("QuantizeLinear", self.add("Div", value, largest), step, zero)
        outputs = []
        for weight, bias in parameters:
            steps = np.abs(weight * is_ordinary).max(axis=1).clip(1e-12) / _WEIGHT_LEVELS
            weight_levels = np.rint((weight * is_ordinary).T / steps).astype(np.int8)
            operands = levels, weight_levels, step, steps, zero
            output = self.add(
                "Mul", self.add("MatMulIntegerToFloat", *operands, domain=_RUNTIME_DOMAIN), largest
            )
            if outliers is not None:
                output = self.add("Add", output, self.add("MatMul", outlying, weight.T[outliers]))
            outputs.append(self.add("Add", output, bias))
        return outputs

    def layer(self, hidden: _Hidden, prefix: str) -> _Hidden:
        value, outliers = hidden
        roles = [f"{prefix}attention.self.{role}" for role in ("query", "key", "value")]
        attended = self.add(
            "MultiHeadAttention",
            *self.linear(value, roles, outliers),
            "",
            "lengths",
            num_heads=self.source.config["num_attention_heads"],
            domain=_RUNTIME_DOMAIN,
        )
        [update] = self.linear(attended, [f"{prefix}attention.output.dense"])
        value, outliers = self.normalize(
            self.add("Add", update, value), f"{prefix}attention.output.LayerNorm"
        )
        [inner] = self.linear(value, [f"{prefix}intermediate.dense"], outliers)
        [update] = self.linear(self.add("Gelu", inner, domain=_RUNTIME_DOMAIN), [f"{prefix}output.dense"])
        return self.normalize(self.add("Add", update, value), f"{prefix}output.LayerNorm")

    def serialize(self, output: str) -> bytes:
        shape = ["batch", "piece", self.source.config["hidden_size"]]
        inputs = [
            helper.make_tensor_value_info("embedded", TensorProto.FLOAT, shape),
            helper.make_tensor_value_info("lengths", TensorProto.INT32, ["batch"]),
        ]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, shape)]
        graph = helper.make_graph(self.nodes, "backbone", inputs, outputs, self.constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())
