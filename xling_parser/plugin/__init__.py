"""Everything that imports AllenNLP. Importing this package registers its components."""

import os
import warnings

# Jsonnet cannot ask whether a variable is set, so the configs' optional ones default to empty here.
for _name in ("TRAIN_DATA", "DEV_DATA", "SIZE", "LEXICON", "VECTORS", "XLING_TREEBANKS"):
    os.environ.setdefault(_name, "")

# AllenNLP's own imports warn of things that parsing does not use.
warnings.filterwarnings("ignore", module="torchvision")
warnings.filterwarnings("ignore", category=FutureWarning, module="fairscale|allennlp")

from xling_parser.plugin import encoders, models, optimizer, predictor, reader, sampler  # noqa: E402

__all__ = ["encoders", "models", "optimizer", "predictor", "reader", "sampler"]
