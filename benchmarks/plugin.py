"""Our measurements through AllenNLP, and the baselines that share its environment."""

import json
import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
import transformers
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.nn.chu_liu_edmonds import decode_mst
from allennlp.predictors import Predictor

import xling_parser.plugin  # noqa: F401
from benchmarks.corpora import PROJECT
from benchmarks.timing import read_sentences, seconds, serve
from xling_parser.compute import Compute
from xling_parser.lexicon.base import BackboneSettings
from xling_parser.plugin.reader import ConlluReader
from xling_parser.runtime import pipeline
from xling_parser.runtime.model import load_model
from xling_parser.runtime.scoring import score_batches
from xling_parser.treebank.batches import batches
from xling_parser.treebank.conllu import read_conllu
from xling_parser.trees.spanning import spanning_trees


def _params(config: str, overrides: dict[str, Any]) -> Params:
    path = PROJECT / "training_configs" / f"{config}.jsonnet"
    return Params.from_file(path, {"trainer.checkpointer": None} | overrides)


def _epoch(config: str, overrides: dict[str, Any]) -> tuple[Callable[[], object], Any]:
    """A function that trains for one epoch, after a first one, and the model."""
    with tempfile.TemporaryDirectory() as folder:
        training = TrainModel.from_params(_params(config, overrides), serialization_dir=folder, local_rank=0)
    epoch = partial(training.trainer._train_epoch, 0)
    epoch()
    return epoch, training.model


def training(config: str, overrides: str = "{}") -> float:
    """Seconds for an epoch over TRAIN_DATA."""
    return seconds(_epoch(config, json.loads(overrides))[0], 5)


def prediction(config: str, path: str) -> float:
    """Seconds to parse a file through the predictor, in batches of 512, after one epoch over TRAIN_DATA."""
    reader = ConlluReader()
    predictor = Predictor.by_name("xling_conllu")(_epoch(config, {})[1].eval(), reader)

    def work() -> None:
        instances = list(reader.read(path))
        for start in range(0, len(instances), 512):
            predictor.predict_batch_instance(instances[start : start + 512])

    return seconds(work)


@torch.inference_mode()
def backbone(path: str) -> float:
    """Seconds for a plain forward pass of the whole backbone of `accurate`, batched by length."""
    lexicon = load_model("accurate").description.lexicon
    assert isinstance(lexicon, BackboneSettings)
    source = {"pretrained_model_name_or_path": lexicon.model, "revision": lexicon.revision}
    tokenizer = transformers.AutoTokenizer.from_pretrained(**source)
    model = transformers.AutoModel.from_pretrained(**source, add_pooling_layer=False)
    ids = tokenizer([[row[1] for row in rows] for rows in read_sentences(path)], is_split_into_words=True)[
        "input_ids"
    ]
    groups = batches(np.array([len(pieces) for pieces in ids]), 512)
    padded = [
        tokenizer.pad({"input_ids": [ids[index] for index in group]}, return_tensors="pt") for group in groups
    ]
    model(**padded[0])
    return seconds(lambda: [model(**batch) for batch in padded], 1)


def _real_scores(path: str) -> list[tuple[np.ndarray, np.ndarray]]:
    model, block = load_model("fast-en", Compute(1)), next(read_conllu(path))
    words = pipeline.read(model, block, None).words
    return [(scores.arcs(), batch.lengths) for batch, scores in score_batches(model, words, words.sentences)]


def decoding(path: str, longest: str) -> dict[str, float]:
    """Seconds for our decoder and AllenNLP's on a file's scores, and for ours on parts of a long sentence."""
    scored, [(long_scores, _)] = _real_scores(path), _real_scores(longest)
    # AllenNLP's takes probabilities with the head first.
    singles = [
        torch.tensor(s[: n + 1, : n + 1]).softmax(1).T.numpy()
        for b in scored
        for s, n in zip(*b, strict=True)
    ]
    times = {
        "ours": seconds(lambda: [spanning_trees(*batch) for batch in scored], 9),
        "allennlp": seconds(
            lambda: [decode_mst(matrix, len(matrix), has_labels=False) for matrix in singles], 1
        ),
    }
    for length in (500, 1000, 2000):
        corner = long_scores[:, : length + 1, : length + 1].copy()
        times[str(length)] = seconds(partial(spanning_trees, corner, np.array([length])), 9)
    return times


if __name__ == "__main__":
    serve(globals())
