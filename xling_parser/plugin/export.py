"""From an AllenNLP archive to a model that `xling parse` runs without AllenNLP."""

import pickle
import tarfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from allennlp.common.checks import ConfigurationError
from allennlp.common.plugins import import_plugins
from allennlp.common.util import import_module_and_submodules
from allennlp.models.archival import load_archive
from msgspec import structs

from xling_parser.plugin.base import DependencyParser
from xling_parser.plugin.models import NewParser
from xling_parser.plugin.traceable import traceable
from xling_parser.runtime.storage import new_model_folder, write_model
from xling_parser.runtime.stored import TUNED_FOLDER, halved
from xling_parser.training.exporting import export_network
from xling_parser.treebank.errors import InputError, UsageError
from xling_parser.treebank.files import StrPath


def import_packages(packages: Sequence[str]) -> None:
    """Register the user's own components: those of `.allennlp_plugins`, and of `packages`."""
    import_plugins()
    for package in packages:
        try:
            import_module_and_submodules(package)
        except ModuleNotFoundError as error:
            raise UsageError(f"cannot import the package {package}: {error}") from None


def open_archive(archive: StrPath) -> DependencyParser:
    path = Path(archive, "model.tar.gz") if Path(archive, "model.tar.gz").exists() else Path(archive)
    try:
        if not path.is_dir() and not tarfile.is_tarfile(path):
            raise InputError(archive, None, "this is not an archive that `allennlp train` wrote")
        model = load_archive(path).model
    except (EOFError, tarfile.TarError, zlib.error, pickle.UnpicklingError) as error:
        raise InputError(
            archive, None, f"the archive is cut short or damaged ({error}); copy it again"
        ) from None
    except ConfigurationError as error:
        # For a component of the user's own, AllenNLP's message points to --include-package.
        raise InputError(archive, None, str(error)) from None
    if not isinstance(model, DependencyParser):
        raise InputError(archive, None, "the archive holds no model of this plugin")
    return model.eval()


def export(archive: StrPath, output: StrPath, *, half: bool = False) -> None:
    """Write the folder `output`, or replace the model there. `half` stores weights in 16 bits."""
    with new_model_folder(output) as draft:
        model = open_archive(archive)
        description = model.description
        if isinstance(model, NewParser) and model.tuned and model.recipe.fine_tune and description.lexicon:
            model.tuned.save(draft / TUNED_FOLDER)
            lexicon = structs.replace(description.lexicon, model=TUNED_FOLDER, revision=None, quantize=False)
            description = structs.replace(description, lexicon=lexicon)
        stored = export_network(
            traceable(model.network),
            description,
            updates=model.backbone_updates(),
            ngram_keys=model.ngrams.keys if model.ngrams else None,
            original=model.network,
        )
        weights = halved(stored.weights) if half else stored.weights
        write_model(
            replace(stored, weights=weights, fallback=model.fallback.stored if model.fallback else None),
            draft,
        )
