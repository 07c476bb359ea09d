"""`biaffine_parser` of allennlp-models at its published size, with torch's LSTM, which is its faster one."""

from typing import Any

import allennlp_models.structured_prediction  # noqa: F401
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.data import DatasetReader
from allennlp.predictors import Predictor

from benchmarks.timing import Rows, read_sentences, seconds, serve, words_per_second

_MODEL = {
    "type": "biaffine_parser",
    "text_field_embedder": {"token_embedders": {"tokens": {"type": "embedding", "embedding_dim": 100}}},
    "pos_tag_embedding": {"embedding_dim": 100, "vocab_namespace": "pos"},
    "encoder": {
        "type": "lstm",
        "bidirectional": True,
        "input_size": 200,
        "hidden_size": 400,
        "num_layers": 3,
    },
    "arc_representation_dim": 500,
    "tag_representation_dim": 100,
    "use_mst_decoding_for_validation": True,
    "dropout": 0.3,
    "input_dropout": 0.3,
}


def speeds(folder: str, data: str, path: str) -> dict[str, float]:
    """Words a second in one epoch of training, and then in parsing."""
    config: dict[str, Any] = {
        "dataset_reader": {"type": "universal_dependencies"},
        "train_data_path": data,
        "model": _MODEL,
        "data_loader": {"batch_sampler": {"type": "bucket", "batch_size": 32}},
        "trainer": {
            "num_epochs": 1,
            "optimizer": "adam",
            "checkpointer": None,
            "run_confidence_checks": False,
        },
    }
    training = TrainModel.from_params(Params(config), serialization_dir=folder, local_rank=0)
    rate = sum(map(len, read_sentences(data))) / seconds(lambda: training.trainer._train_epoch(0), 1)
    reader = DatasetReader.by_name("universal_dependencies")()
    predictor = Predictor(training.model.eval(), reader)

    def parse(sentences: list[Rows]) -> None:
        instances = [
            reader.text_to_instance([r[1] for r in s], [r[3] for r in s]) for s in sorted(sentences, key=len)
        ]
        for start in range(0, len(instances), 32):
            predictor.predict_batch_instance(instances[start : start + 32])

    return {"training": rate, "parsing": words_per_second(parse, read_sentences(path))}


if __name__ == "__main__":
    serve(globals())
