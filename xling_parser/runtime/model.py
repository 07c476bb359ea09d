"""Exported models: folders of ONNX graphs, weights and one JSON file, which hold data and no code."""

import hashlib
import json
import threading
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from xling_parser.compute import Compute
from xling_parser.lexicon.base import Progress, create_lexicon, no_progress
from xling_parser.runtime.annotate import Options, plan_decoding, read_words, write_prediction
from xling_parser.runtime.engine import Engine
from xling_parser.runtime.settings import ModelSettings
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import StrPath
from xling_parser.trees.beam import RunStage

FORMAT, VERSION = "xling-model", 3
DESCRIPTION_FILE = "model.json"
# A fine-tuned backbone and a fallback model are kept in these folders of the model's.
TUNED_FOLDER, FALLBACK_FOLDER = "backbone", "fallback"
# The part of a model that is not a stage of its network.
UPDATES = "updates"
SHIPPED = ("fast", "accurate", "fast-en", "accurate-en")


def model_folder(name: StrPath) -> Path:
    """The folder of a shipped model, or the one that `name` is."""
    if name in SHIPPED:
        return Path(__file__).with_name("models") / name
    if Path(name).is_file() or Path(name, "model.tar.gz").exists():
        raise InputError(
            name, None, "not an exported model; `xling export` makes one from an AllenNLP archive"
        )
    if not Path(name, DESCRIPTION_FILE).exists():
        cause = f"neither a folder with a {DESCRIPTION_FILE} nor one of the models {', '.join(SHIPPED)}"
        raise InputError(name, None, cause)
    return Path(name)


def _part_path(folder: Path, part: str) -> Path:
    return folder / f"{part}.{'safetensors' if part == UPDATES else 'onnx'}"


def save_model(folder: Path, settings: ModelSettings, parts: Mapping[str, bytes]) -> None:
    for part, data in parts.items():
        _part_path(folder, part).write_bytes(data)
    description = {
        "format": FORMAT,
        "version": VERSION,
        "settings": asdict(settings),
        "sha256": {part: hashlib.sha256(data).hexdigest() for part, data in parts.items()},
    }
    (folder / DESCRIPTION_FILE).write_text(json.dumps(description, indent=1) + "\n", "utf-8")


def _read_model(folder: Path) -> tuple[ModelSettings, dict[str, bytes]]:
    path = folder / DESCRIPTION_FILE
    try:
        description = json.loads(path.read_bytes())
        is_readable = description["format"] == FORMAT and description["version"] <= VERSION
        if is_readable:
            settings = ModelSettings(**description["settings"])
            names = [*settings.stages, *[UPDATES] * settings.has_updates]
            digests = {part: description["sha256"][part] for part in names}
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(path, None, f"the model is damaged ({error!r}); export or copy it again") from None
    if not is_readable:
        cause = f"the format is {description['format']} {description.get('version')}, but this program reads"
        raise InputError(path, None, f"{cause} {FORMAT} {VERSION}; upgrade xling_parser")
    parts = {part: _part_path(folder, part).read_bytes() for part in digests}
    for part, data in parts.items():
        if hashlib.sha256(data).hexdigest() != digests[part]:
            cause = "the file is damaged; export or copy the model again"
            raise InputError(_part_path(folder, part), None, cause)
    return settings, parts


def stage_runner(graphs: Mapping[str, bytes], compute: Compute) -> RunStage:
    sessions = {stage: compute.session(graph) for stage, graph in graphs.items()}
    input_names = {stage: [node.name for node in session.get_inputs()] for stage, session in sessions.items()}

    def run(stage: str, *arrays: np.ndarray) -> list[np.ndarray]:
        return list(sessions[stage].run(None, dict(zip(input_names[stage], arrays, strict=True))))

    return run


class Model:
    """An exported model, ready to parse. Several threads may call it at once."""

    def __init__(self, name: StrPath, compute: Compute) -> None:
        folder = model_folder(name)
        settings, graphs = _read_model(folder)
        updates = graphs.pop(UPDATES, None)
        # The networks are small, so threads do better on a block each. A backbone spreads one over them all.
        run = stage_runner(graphs, replace(compute, threads=1))
        fallback = Model(folder / FALLBACK_FOLDER, compute).engine if settings.has_fallback else None
        self.engine: Engine = Engine(settings, run, fallback, compute.device)
        lexicon = settings.lexicon
        if lexicon and lexicon.get("model") == TUNED_FOLDER:
            lexicon = lexicon | {"model": str(folder / TUNED_FOLDER)}
        if lexicon and updates:
            lexicon = lexicon | {"updates": updates}
        self.lexicon = create_lexicon(lexicon, compute) if lexicon else None
        self._lexicon_lock = threading.Lock()

    def annotate(self, block: Block, options: Options, progress: Progress = no_progress) -> Block:
        """The block with its trees. `progress` hears of every word once."""
        decoding, vectors = plan_decoding(self.engine, block, options), None
        if self.lexicon:
            with self._lexicon_lock:
                vectors = self.lexicon.vectors(block, progress)
        words = read_words(self.engine, block, vectors, options.order)
        parsed = write_prediction(block, words.upos, self.engine.predict(words, decoding), decoding)
        progress(0 if self.lexicon else block.word_count)
        return parsed
