"""The lower layers of a BERT or RoBERTa checkpoint as an ONNX graph, so that running them needs no torch."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from xling_parser.lexicon.pretrained import Pretrained

# With more than 7 bits, pairs of products overflow the 16-bit sums of AVX2.
_WEIGHT_LEVELS = 63
_OUTLIERS = 16
# No output of GELU is further below zero.
_GELU_DEPTH = 0.17
_RUNTIME_DOMAIN = "com.microsoft"


def build_backbone(
    source: Pretrained,
    layers: Sequence[int],
    updates: Mapping[str, np.ndarray],
    *,
    pool_after: int | None,
    quantize: bool,
) -> bytes:
    """
    A graph from `embedded` (window, piece, feature), the sum of piece and position embeddings, and
    `lengths` (window,) to the mean of the outputs of `layers`, counted from 1.

    With `pool_after`, the layers above that one read words, not pieces. The graph then also takes
    `pooling` (window, word, piece) and `pooled_lengths` (window,), and gives a vector for each word.
    """
    graph = _Graph(source, updates, quantize)
    rows = _Rows("lengths", graph.add("Shape", "embedded"))
    hidden, outputs = graph.normalize(graph.flatten("embedded"), "embeddings.LayerNorm"), []
    for layer in range(1, max(layers) + 1):
        hidden = graph.layer(hidden, rows, f"encoder.layer.{layer - 1}.")
        if layer == pool_after:
            pooled = graph.add("MatMul", "pooling", graph.add("Reshape", hidden.value, rows.shape))
            rows = _Rows("pooled_lengths", graph.add("Shape", pooled))
            hidden = hidden._replace(value=graph.flatten(pooled))
        if layer in layers:
            outputs.append(hidden.value)
    output = graph.add("Reshape", graph.add("Mean", *outputs), rows.shape)
    return graph.serialize(output, is_pooled=pool_after is not None)


class _Rows(NamedTuple):
    """Values are matrices with a row for each position. These tensors say how the rows form windows."""

    lengths: str
    shape: str


class _Hidden(NamedTuple):
    """The output of a layer norm, with the features that it may make far larger than the rest."""

    value: str
    outliers: np.ndarray


class _Graph:
    def __init__(self, source: Pretrained, updates: Mapping[str, np.ndarray], quantize: bool) -> None:
        self.source, self.updates, self.quantize = source, updates, quantize
        self.width = source.config["hidden_size"]
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        # A feature that the layer norms keep enlarging grows into an outlier.
        self.emphasis = np.zeros(self.width)

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        """Append a node, and return the name of its output."""
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(operator, names, [f"value{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def flatten(self, windows: str) -> str:
        return self.add("Flatten", windows, axis=2)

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
        return _Hidden(self.add("LayerNormalization", value, gain, bias, epsilon=epsilon), outliers)

    def largest(self, value: str) -> str:
        return self.add("ReduceMax", self.add("Abs", value), axes=[1])

    def multiply(self, value: str, weights: Sequence[np.ndarray], largest: str) -> list[str]:
        """`value @ weight.T` for each weight. `largest` (row, 1) is the greatest size in each row."""
        if not self.quantize:
            return [self.add("MatMul", value, weight.T) for weight in weights]
        # Each row has its own scale. The runtime's dynamic quantisation has one for the whole
        # batch, which would make a sentence depend on its batch mates.
        step, zero = np.array(1 / 127, np.float32), np.array(128, np.uint8)
        row_steps = self.add("Reshape", self.add("Mul", largest, step), np.array([-1]))
        zeros = self.add("Expand", zero, self.add("Shape", row_steps))
        levels, products = self.add("QuantizeLinear", value, row_steps, zeros, axis=0), []
        for weight in weights:
            steps = np.abs(weight).max(axis=1).clip(1e-12) / _WEIGHT_LEVELS
            operands = levels, np.rint(weight.T / steps).astype(np.int8), step, steps, zero
            product = self.add("MatMulIntegerToFloat", *operands, domain=_RUNTIME_DOMAIN)
            products.append(self.add("Mul", product, largest))
        return products

    def project(self, hidden: _Hidden, modules: Sequence[str]) -> list[str]:
        """Apply each linear module. The outliers stay in floating point, and the bias goes with them."""
        parameters = [self.parameters(module) for module in modules]
        is_ordinary = np.ones(self.width, np.float32)
        is_ordinary[hidden.outliers] = 0
        ordinary = self.add("Mul", hidden.value, is_ordinary)
        products = self.multiply(ordinary, [w * is_ordinary for w, _ in parameters], self.largest(ordinary))
        outlying = self.add("Gather", hidden.value, hidden.outliers, axis=1)
        with_one = self.add("Pad", outlying, np.array([0, 0, 0, 1]), np.array(1, np.float32))
        return [
            self.add("Gemm", with_one, np.vstack([weight.T[hidden.outliers], bias]), product)
            for (weight, bias), product in zip(parameters, products, strict=True)
        ]

    def add_output(self, hidden: _Hidden, value: str, largest: str, module: str) -> _Hidden:
        """End a sublayer: project `value`, add it to `hidden` and normalise."""
        weight, bias = self.parameters(f"{module}.dense")
        [product] = self.multiply(value, [weight], largest)
        # With `Add`, the runtime would fuse this and the layer norm into an operator that is far slower.
        return self.normalize(self.add("Sum", product, hidden.value, bias), f"{module}.LayerNorm")

    def layer(self, hidden: _Hidden, rows: _Rows, prefix: str) -> _Hidden:
        roles = [f"{prefix}attention.self.{role}" for role in ("query", "key", "value")]
        attended = self.flatten(
            self.add(
                "MultiHeadAttention",
                *(self.add("Reshape", role, rows.shape) for role in self.project(hidden, roles)),
                "",
                rows.lengths,
                num_heads=self.source.config["num_attention_heads"],
                domain=_RUNTIME_DOMAIN,
            )
        )
        hidden = self.add_output(hidden, attended, self.largest(attended), f"{prefix}attention.output")
        [inner] = self.project(hidden, [f"{prefix}intermediate.dense"])
        inner = self.add("Gelu", inner, domain=_RUNTIME_DOMAIN)
        largest = self.add("Max", self.add("ReduceMax", inner, axes=[1]), np.array(_GELU_DEPTH, np.float32))
        return self.add_output(hidden, inner, largest, f"{prefix}output")

    def serialize(self, output: str, *, is_pooled: bool) -> bytes:
        declare = helper.make_tensor_value_info
        inputs = [
            declare("embedded", TensorProto.FLOAT, ["window", "piece", self.width]),
            declare("lengths", TensorProto.INT32, ["window"]),
        ]
        if is_pooled:
            inputs.append(declare("pooling", TensorProto.FLOAT, ["window", "word", "piece"]))
            inputs.append(declare("pooled_lengths", TensorProto.INT32, ["window"]))
        outputs = [declare(output, TensorProto.FLOAT, ["window", "position", self.width])]
        graph = helper.make_graph(self.nodes, "backbone", inputs, outputs, self.constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())
