"""Everything that imports AllenNLP. Importing this package registers its components."""

import os
import warnings

# Jsonnet cannot ask whether a variable is set, so the configs' optional ones default to empty here.
for _name in ("TRAIN_DATA", "DEV_DATA", "SIZE", "LEXICON", "VECTORS", "XLING_TREEBANKS"):
    os.environ.setdefault(_name, "")

# AllenNLP's own imports warn of things that parsing does not use.
warnings.filterwarnings("ignore", module="torchvision")
warnings.filterwarnings("ignore", category=FutureWarning, module="fairscale|allennlp")
# So does torch's C++ when it traces an LSTM. This only acts if torch has not been imported yet.
os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")

from xling_parser.plugin import encoders, models, optimizer, predictor, reader, sampler  # noqa: E402

__all__ = ["encoders", "models", "optimizer", "predictor", "reader", "sampler"]
