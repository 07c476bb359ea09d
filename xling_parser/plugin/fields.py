"""A sentence as an AllenNLP field."""

from allennlp.common.checks import ConfigurationError
from allennlp.data import Instance, Vocabulary
from allennlp.data.fields import MetadataField

from xling_parser.training.examples import Excerpt
from xling_parser.treebank.tags import BLANK, ROOT_DEPREL

DEPREL_NAMESPACE, FORM_NAMESPACE = "deprel_labels", "form_labels"


class ExcerptField(MetadataField):
    """The model makes the tensors, a batch at a time, after it has re-linearised the sentences."""

    __slots__ = ()

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        ids, deprels = self.metadata.block.deprels
        for number in ids[self.metadata.words].tolist():
            if deprels[number] not in (BLANK, ROOT_DEPREL):
                counter[DEPREL_NAMESPACE][deprels[number]] += 1

    def human_readable_repr(self) -> str:
        return str(self.metadata.block.sentence(self.metadata.index))

    def __str__(self) -> str:
        excerpt = self.metadata
        return (
            f"{len(excerpt)} words at {excerpt.block.path}, line {excerpt.block.lines[excerpt.words.start]}"
        )


class SpeltExcerptField(ExcerptField):
    """Also puts its words into the vocabulary, for a model that learns their spelling."""

    __slots__ = ()

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        super().count_vocab_items(counter)
        for word in self.metadata.block.sentence(self.metadata.index):
            counter[FORM_NAMESPACE][word.form] += 1


def to_instance(excerpt: Excerpt, field_type: type[ExcerptField] = ExcerptField) -> Instance:
    return Instance({"sentences": field_type(excerpt)})


def tokens_of(vocab: Vocabulary, namespace: str) -> list[str]:
    return [token for _, token in sorted(vocab.get_index_to_token_vocabulary(namespace).items())]


def labels_of(vocab: Vocabulary) -> list[str]:
    if not (labels := tokens_of(vocab, DEPREL_NAMESPACE)):
        raise ConfigurationError("the training data has no labelled arcs")
    return labels
