"""`allennlp predict`: CoNLL-U in, the same CoNLL-U with trees out."""

import io
from typing import Any

from allennlp.commands import predict
from allennlp.common.util import JsonDict
from allennlp.data import Instance
from allennlp.predictors import Predictor

from xling_parser.treebank.files import write_whole


@Predictor.register("xling_conllu")
class ConlluPredictor(Predictor):
    """Each result is `{"conllu": text}`. JSON input is `{"words": [...], "upos": [...]}`."""

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        parsed = self._model.parse([instance["sentences"].metadata for instance in instances])
        return [{"conllu": sentence.conllu} for _, block in parsed for sentence in block]

    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    def _json_to_instance(self, json_dict: JsonDict) -> Instance:
        return self._dataset_reader.text_to_instance(json_dict["words"], json_dict.get("upos"))

    def load_line(self, line: str) -> JsonDict:
        if not line.lstrip().startswith("{"):
            raise ValueError("the input is not JSON lines; to read CoNLL-U, pass --use-dataset-reader")
        return super().load_line(line)

    def dump_line(self, outputs: JsonDict) -> str:
        return str(outputs["conllu"])


class _WholeOutputManager(predict._PredictManager):
    """
    Writes `--output-file` as UTF-8, whole or not at all, for this plugin's predictor alone.

    AllenNLP's own empties the file before it reads any input, so a failed run would destroy it.
    """

    def __init__(self, predictor: Predictor, input_file: str, output_file: str | None, *rest: Any) -> None:
        self._path = output_file if isinstance(predictor, ConlluPredictor) else None
        super().__init__(predictor, input_file, None if self._path else output_file, *rest)

    def run(self) -> None:
        if self._path is None:
            super().run()
            return
        with write_whole(self._path) as file:
            self._output_file = _Unclosed(file, encoding="utf-8", newline="\n")
            super().run()


class _Unclosed(io.TextIOWrapper):
    def close(self) -> None:
        """Leave the file to its owner."""
        if not self.closed:
            self.flush()


predict._PredictManager = _WholeOutputManager
