"""Where networks run: how many threads, on which device."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from xling_parser.treebank.errors import UsageError


def available_threads() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Compute:
    """`device` is `cpu`, `cuda` or `cuda:N`."""

    threads: int = field(default_factory=available_threads)
    device: str = "cpu"

    def __post_init__(self) -> None:
        if self.threads < 1:
            raise UsageError(f"the number of threads is {self.threads}; expected 1 or more")
        if not re.fullmatch(r"cpu|cuda(:\d+)?", self.device):
            raise UsageError(f"the device is {self.device!r}; expected cpu, cuda or cuda:N")

    def session(self, graph: bytes | str, weights: Mapping[str, Any] | None = None) -> Any:
        """
        An ONNX Runtime session for a serialised graph or its path; in mixed precision on a GPU.

        `weights` are the arrays that the graph names but does not hold.
        """
        onnxruntime = _import_onnxruntime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.threads
        options.log_severity_level = 4
        # Shapes change with every batch, so a plan of one run's memory is of no use to the next.
        options.enable_mem_pattern = False
        if self.device == "cpu":
            # The session copies them, but the options only point at them.
            values = {
                name: onnxruntime.OrtValue.ortvalue_from_numpy(a) for name, a in (weights or {}).items()
            }
            if values:
                options.add_external_initializers(list(values), list(values.values()))
            return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        if "CUDAExecutionProvider" not in onnxruntime.get_available_providers():
            raise UsageError("a GPU needs the package onnxruntime-gpu in place of onnxruntime")
        provider = "CUDAExecutionProvider", {"device_id": int(self.device.partition(":")[2] or 0)}
        session = onnxruntime.InferenceSession(
            in_half_precision(graph, weights or {}), options, providers=[provider]
        )
        # The runtime would carry on with the CPU, where half precision is slow.
        if provider[0] not in session.get_providers():
            raise UsageError(f"onnxruntime-gpu could not start on {self.device}; check CUDA and cuDNN")
        return session


def _import_onnxruntime() -> Any:
    """With its telemetry off, which would store a device id, send events and hang a forked child at exit."""
    # Read once, as the runtime starts. The call below does what it can if another library started it first.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def in_half_precision(graph: bytes | str, weights: Mapping[str, Any]) -> bytes:
    """The graph with 16-bit arithmetic inside and its inputs and outputs as they were."""
    _import_onnxruntime()
    import onnx
    from onnxruntime.transformers.float16 import convert_float_to_float16

    model = onnx.load_from_string(graph) if isinstance(graph, bytes) else onnx.load(graph)
    for initializer in model.graph.initializer:
        if initializer.name in weights:
            initializer.CopyFrom(onnx.numpy_helper.from_array(weights[initializer.name], initializer.name))
    return bytes(convert_float_to_float16(model, keep_io_types=True).SerializeToString())
