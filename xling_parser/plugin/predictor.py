"""`allennlp predict`: CoNLL-U in, the same CoNLL-U with trees out."""

from collections.abc import Iterator

import msgspec
from allennlp.common.util import JsonDict
from allennlp.data import Instance
from allennlp.predictors import Predictor

from xling_parser.treebank.errors import InputError
from xling_parser.treebank.files import display_name, read_lines


class _JsonSentence(msgspec.Struct):
    words: list[str]
    upos: list[str] | None = None
    id: str | int | None = None
    sent_id: str | int | None = None


@Predictor.register("xling_conllu")
class ConlluPredictor(Predictor):
    """Each result is `{"conllu": text}`. JSON input is `{"words": [...], "upos": [...], "id": ...}`."""

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        parsed = self._model.parse([instance["sentences"].metadata for instance in instances])
        return [{"conllu": sentence.conllu} for _, block in parsed for sentence in block]

    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    def read_json_lines(self, path: str) -> Iterator[JsonDict]:
        """Each line's sentence with its place. One without an id gets its number."""
        name, count = display_name(path), 0
        for line, text in read_lines(path):
            if not (text := text.strip("\ufeff \t")):
                continue
            if not text.startswith("{"):
                raise InputError(
                    name, line, "this is not a JSON object; for CoNLL-U, pass --use-dataset-reader"
                )
            try:
                given = msgspec.json.decode(text)
            except msgspec.DecodeError as error:
                raise InputError(name, line, str(error)) from None
            count += 1
            yield {"id": count} | given | {"place": (name, line)}

    def _json_to_instance(self, json_dict: JsonDict) -> Instance:
        path, line = json_dict.get("place") or ("the JSON input", None)
        try:
            given = msgspec.convert(json_dict, _JsonSentence)
            sent_id = given.id if given.sent_id is None else given.sent_id
            return self._dataset_reader.text_to_instance(given.words, given.upos, sent_id, (path, line))
        except msgspec.ValidationError as error:
            cause = f"{error}; `words` must be a list of strings, and so must any `upos`"
        except InputError as error:
            cause = str(error)
        raise InputError(path, line, cause)

    def dump_line(self, outputs: JsonDict) -> str:
        return str(outputs["conllu"])
