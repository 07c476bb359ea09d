"""Finding, reading and writing the folders of models."""

import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

import msgspec
import safetensors.numpy

from xling_parser.runtime.stored import (
    DESCRIPTION_FILE,
    FALLBACK_FOLDER,
    FORMAT,
    GRAPH_SUFFIX,
    TUNED_FOLDER,
    VERSION,
    WEIGHTS_FILE,
    Manifest,
    StoredModel,
    digest,
)
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import StrPath, write_folder

SHIPPED = ("fast", "accurate", "fast-en", "accurate-en")
SHIPPED_FOLDER = Path(__file__).resolve().with_name("models")
# Gives the content of a model's file from its name.
ReadFile = Callable[[str], bytes]


class _Header(msgspec.Struct):
    """What `model.json` has in every version."""

    format: str
    version: int
    sha256: dict[str, str] = {}


def model_folder(name: StrPath) -> Path:
    """The folder of a shipped model, or the one that `name` is."""
    if name in SHIPPED:
        return SHIPPED_FOLDER / name
    if Path(name).is_file() or Path(name, "model.tar.gz").exists():
        raise InputError(
            name, None, "not an exported model; `xling export` makes one from an AllenNLP archive"
        )
    if not Path(name, DESCRIPTION_FILE).exists():
        cause = f"neither a folder with a {DESCRIPTION_FILE} nor one of the models {', '.join(SHIPPED)}"
        raise InputError(name, None, cause)
    return Path(name)


def read_model(name: StrPath) -> StoredModel:
    """A shipped model, or a folder of any version up to ours."""
    folder = model_folder(name)
    model = unpack_model(lambda file: (folder / file).read_bytes(), folder)
    if getattr(model.description.lexicon, "model", None) == TUNED_FOLDER:
        return replace(model, tuned_backbone=folder.resolve() / TUNED_FOLDER)
    return model


def unpack_model(read_file: ReadFile, folder: Path) -> StoredModel:
    """`folder` is where messages say that the files are, and where a fallback is looked for."""

    def read_checked(file: str, expected: str) -> bytes:
        if Path(file).name != file or digest(data := read_file(file)) != expected:
            raise InputError(folder / file, None, "the file is damaged; export or copy the model again")
        return data

    text = read_file(DESCRIPTION_FILE)
    try:
        header = msgspec.json.decode(text, type=_Header)
        if header.format != FORMAT or header.version > VERSION:
            cause = f"the format is {header.format} {header.version}, but this program reads {FORMAT}"
            raise InputError(folder / DESCRIPTION_FILE, None, f"{cause} {VERSION}; upgrade xling_parser")
        if header.version < VERSION:
            from xling_parser.runtime.migrations import migrate_model

            return migrate_model(text, read_checked, lambda: read_model(folder / FALLBACK_FOLDER))
        manifest = msgspec.json.decode(text, type=Manifest)
        files = {file: read_checked(file, expected) for file, expected in manifest.sha256.items()}
        weights = safetensors.numpy.load(files.pop(WEIGHTS_FILE))
    except (msgspec.DecodeError, KeyError) as error:
        cause = f"the model is damaged ({error}); export or copy it again"
        raise InputError(folder / DESCRIPTION_FILE, None, cause) from None
    graphs = {Path(file).stem: files.pop(file) for file in list(files) if file.endswith(GRAPH_SUFFIX)}
    fallback = _find_fallback(folder, manifest.fallback) if manifest.fallback else None
    return StoredModel(manifest.description, weights, graphs, fallback, knowledge=files)


def _find_fallback(folder: Path, wanted: str) -> StoredModel:
    """A model has its fallback inside it, unless both are shipped."""
    for candidate in (folder / FALLBACK_FOLDER, *SHIPPED_FOLDER.iterdir()):
        manifest = candidate / DESCRIPTION_FILE
        if manifest.is_file() and digest(manifest.read_bytes()) == wanted:
            return read_model(candidate)
    raise InputError(folder / FALLBACK_FOLDER, None, "it is missing or damaged; copy the model again")


def new_model_folder(path: StrPath) -> AbstractContextManager[Path]:
    """An empty draft that replaces `path` whole. Anything there but a model of ours is refused at once."""
    return write_folder(path, _holds_only_a_model)


def write_model(model: StoredModel, folder: Path) -> None:
    """Fill an empty folder."""
    for name, data in model.own_files().items():
        (folder / name).write_bytes(data)
    if model.fallback and folder.resolve().parent != SHIPPED_FOLDER:
        (folder / FALLBACK_FOLDER).mkdir()
        write_model(model.fallback, folder / FALLBACK_FOLDER)
    if model.tuned_backbone:
        shutil.copytree(model.tuned_backbone, folder / TUNED_FOLDER)


def _holds_only_a_model(folder: Path) -> bool:
    try:
        header = msgspec.json.decode((folder / DESCRIPTION_FILE).read_bytes(), type=_Header)
    except (OSError, msgspec.DecodeError):
        return False
    # Before version 4, the digests were named without the files' suffixes.
    ours = {DESCRIPTION_FILE, FALLBACK_FOLDER, TUNED_FOLDER, ".DS_Store", *header.sha256}
    ours |= {part + suffix for part in header.sha256 for suffix in (GRAPH_SUFFIX, ".safetensors")}
    return header.format == FORMAT and all(path.name in ours for path in folder.iterdir())
