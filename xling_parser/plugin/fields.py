"""A sentence as an AllenNLP field."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from allennlp.data import Instance
from allennlp.data.fields import MetadataField

from xling_parser.treebank.block import Block
from xling_parser.treebank.tags import BLANK, ROOT_DEPREL

DEPREL_NAMESPACE = "deprel_labels"


@dataclass(frozen=True)
class Excerpt:
    """A sentence in its block, which is the text that word order and mean vectors are taken from."""

    block: Block
    index: int

    @property
    def words(self) -> slice:
        return slice(*self.block.offsets[self.index : self.index + 2].tolist())

    def __len__(self) -> int:
        return int(self.block.offsets[self.index + 1] - self.block.offsets[self.index])

    def to_instance(self) -> Instance:
        return Instance({"sentences": ExcerptField(self)})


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


def consecutive_runs(excerpts: Sequence[Excerpt]) -> Iterator[tuple[Block, int, int]]:
    """Each block with the start and stop of sentences that follow one another in it."""
    for (block, _), run in groupby(
        enumerate(excerpts), lambda item: (item[1].block, item[1].index - item[0])
    ):
        indices = [excerpt.index for _, excerpt in run]
        yield block, indices[0], indices[-1] + 1
