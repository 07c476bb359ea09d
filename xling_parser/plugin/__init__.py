"""Everything that imports AllenNLP. Importing this package registers its components."""

import warnings

with warnings.catch_warnings():
    # AllenNLP's own imports warn of things that parsing does not use.
    warnings.filterwarnings("ignore", module="torchvision")
    warnings.filterwarnings("ignore", category=FutureWarning, module="fairscale|allennlp")
    from xling_parser.plugin import continued, encoders, hooks, models, optimizer, predictor, reader, sampler

__all__ = ["continued", "encoders", "hooks", "models", "optimizer", "predictor", "reader", "sampler"]
