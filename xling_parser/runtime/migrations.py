"""Exported models of versions 1 to 3, converted as they are loaded. Their graphs keep their weights."""

from collections.abc import Callable

import msgspec
import onnx
import safetensors.numpy

from xling_parser.lexicon.base import LexiconSettings
from xling_parser.runtime.description import Calibration, Description
from xling_parser.runtime.stored import GRAPH_SUFFIX, UPDATES_PREFIX, StoredModel


class _Settings(msgspec.Struct):
    deprels: list[str]
    lexicon: LexiconSettings | None
    reads_profile: bool
    tags_words: bool
    doubts_words: bool = False
    beam_size: int | None = None
    head_temperature: float = 1.0
    label_temperature: float = 1.0
    # From version 2.
    has_fallback: bool = False
    # From version 3.
    features: list[str] = []
    has_updates: bool = False


class _Manifest(msgspec.Struct):
    settings: _Settings
    sha256: dict[str, str]


def migrate_model(
    manifest_text: bytes, read_checked: Callable[[str, str], bytes], read_fallback: Callable[[], StoredModel]
) -> StoredModel:
    """`read_checked` takes a file's name and its digest."""
    manifest = msgspec.json.decode(manifest_text, type=_Manifest)
    old, digests, weights = manifest.settings, manifest.sha256, {}
    if old.has_updates:
        updates = safetensors.numpy.load(read_checked("updates.safetensors", digests.pop("updates")))
        weights = {UPDATES_PREFIX + name: weight for name, weight in updates.items()}
    graphs = {stage: read_checked(stage + GRAPH_SUFFIX, expected) for stage, expected in digests.items()}
    is_read = {"vectors": old.lexicon, "profile": old.reads_profile, "feats": old.features}
    names = ["upos", "mask", *(name for name in is_read if is_read[name])]
    graphs["encode"] = _with_input_names(graphs["encode"], names)
    description = Description(
        deprels=old.deprels,
        lexicon=old.lexicon,
        features=old.features,
        reads_profile=old.reads_profile,
        tags_words=old.tags_words,
        doubts_words=old.doubts_words,
        beam_size=old.beam_size,
        calibration=Calibration(old.head_temperature, old.label_temperature),
    )
    return StoredModel(description, weights, graphs, read_fallback() if old.has_fallback else None)


def _with_input_names(graph: bytes, names: list[str]) -> bytes:
    model = onnx.load_from_string(graph)
    renamed = {f"input{index}": name for index, name in enumerate(names)}
    for value in model.graph.input:
        value.name = renamed[value.name]
    for node in model.graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]
    return bytes(model.SerializeToString())
