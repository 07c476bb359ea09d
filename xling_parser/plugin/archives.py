"""The version of an archive's weights, and the conversion of older ones as they are loaded."""

from typing import Any

import torch
from allennlp.common.checks import ConfigurationError

from xling_parser.plugin.held import HeldModel, packed
from xling_parser.runtime.storage import SHIPPED_FOLDER, read_model

# Stored with the weights. Raise it, and migrate, when their names or meaning change.
ARCHIVE_VERSION = 2
# Version 1 held only its fallback's name. These are the weights that the names had then.
_VERSION_1_FALLBACKS = {"fast": SHIPPED_FOLDER / "fast-0.3"}


def migrate_weights(weights: dict[str, Any], prefix: str, fallback: HeldModel | None) -> None:
    version = int(weights.get(prefix + "archive_version", ARCHIVE_VERSION))
    if version > ARCHIVE_VERSION:
        cause = f"the archive has version {version}, but this program reads {ARCHIVE_VERSION}"
        raise ConfigurationError(f"{cause}; upgrade xling_parser")
    if version == 1:
        if (feats := weights.pop(prefix + "network.inputs.flags.weight", None)) is not None:
            weights[prefix + "network.inputs.feats.weight"] = feats
        if fallback:
            source = _VERSION_1_FALLBACKS.get(fallback.name, fallback.name)
            weights[prefix + "fallback._extra_state"] = packed(read_model(source))
        weights[prefix + "archive_version"] = torch.tensor(ARCHIVE_VERSION)
