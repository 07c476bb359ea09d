"""From an AllenNLP archive to a model that `xling parse` runs without AllenNLP."""

import shutil
import tarfile
import tempfile
from dataclasses import replace
from pathlib import Path

from allennlp.models.archival import load_archive

from xling_parser.plugin.models import DependencyParser
from xling_parser.plugin.tracing import trace_stages
from xling_parser.runtime.model import (
    DESCRIPTION_FILE,
    FALLBACK_FOLDER,
    TUNED_FOLDER,
    UPDATES,
    model_folder,
    save_model,
)
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import StrPath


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
        settings, parts = model.settings, trace_stages(model.network, model.settings, half=half)
        if model.tuned and settings.has_updates:
            parts[UPDATES] = model.tuned.serialize_updates(half=half)
        elif model.tuned and settings.lexicon:
            settings = replace(
                settings, lexicon=settings.lexicon | model.tuned.save(Path(draft, TUNED_FOLDER))
            )
        if model.fallback:
            shutil.copytree(model_folder(model.fallback), Path(draft, FALLBACK_FOLDER))
        save_model(Path(draft), settings, parts)
        for path in Path(draft).iterdir():
            if (folder / path.name).is_dir():
                shutil.rmtree(folder / path.name)
            path.replace(folder / path.name)
