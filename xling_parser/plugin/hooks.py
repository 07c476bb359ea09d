"""The two changes to AllenNLP itself that the plugin cannot do without. Neither touches other models."""

import io
from collections.abc import Callable
from typing import Any

from allennlp.commands import predict
from allennlp.common import params
from allennlp.predictors import Predictor

from xling_parser.plugin.predictor import ConlluPredictor
from xling_parser.treebank.files import write_whole

# Jsonnet cannot ask whether a variable is set, so the configs' optional ones default to empty.
_OPTIONAL_VARIABLES = ("TRAIN_DATA", "DEV_DATA", "SIZE", "LEXICON", "VECTORS", "XLING_TREEBANKS")


def _with_optional_variables(variables: Callable[[], dict[str, str]]) -> Callable[[], dict[str, str]]:
    return lambda: dict.fromkeys(_OPTIONAL_VARIABLES, "") | variables()


class _WholeOutputManager(predict._PredictManager):
    """
    Reads and writes UTF-8, and writes `--output-file` whole or not at all, for this plugin's predictor alone.

    AllenNLP's own empties the file before it reads any input, so a failed run would destroy it.
    """

    def __init__(self, predictor: Predictor, input_file: str, output_file: str | None, *rest: Any) -> None:
        self._path = output_file if isinstance(predictor, ConlluPredictor) else None
        super().__init__(predictor, input_file, None if self._path else output_file, *rest)

    def _get_json_data(self) -> Any:
        if isinstance(self._predictor, ConlluPredictor):
            return self._predictor.read_json_lines(self._input_file)
        return super()._get_json_data()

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


params._environment_variables = _with_optional_variables(params._environment_variables)
predict._PredictManager = _WholeOutputManager
