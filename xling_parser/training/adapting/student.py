"""A network that is learning a language, with all that it needs to parse that language meanwhile."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from msgspec import structs

from xling_parser.lexicon.cues import WordStatistics
from xling_parser.lexicon.ngrams import commonest_keys
from xling_parser.runtime import pipeline
from xling_parser.runtime.cells import blank_column
from xling_parser.runtime.context import Context
from xling_parser.runtime.estimating import estimate_familiarity
from xling_parser.runtime.knowledge import Knowledge
from xling_parser.runtime.model import Model
from xling_parser.runtime.options import Options
from xling_parser.training.adapting.plan import EXAMPLES, OUTER_RATE_FACTOR, Lesson, pace, regularize
from xling_parser.training.examples import ExampleMaker, Excerpt
from xling_parser.training.fitting import endless_batches, fit
from xling_parser.training.growing import MOST_NGRAMS, grow
from xling_parser.training.learner import FrozenVectors, Learner
from xling_parser.training.material import Material
from xling_parser.training.remembering import remembered_vectors
from xling_parser.treebank.block import Block
from xling_parser.treebank.joining import first_words, join_blocks
from xling_parser.treebank.tags import BLANK, NO_TAG, ROOT_DEPREL, UPOS, UPOS_IDS, Field
from xling_parser.treebank.word_list import ListedWord
from xling_parser.validity.checking import broken_rules
from xling_parser.validity.rules import ALL_RULES

_SAMPLE_WORDS, _STATISTICS_WORDS = 1500, 32_000
# With this share of labels that the base lacks, the user follows another scheme, and gets only their own.
_OTHER_SCHEME_SHARE = 0.25
_OUTER_LAYERS = ("tagger", "decoder.label_output", "inputs.tags", "inputs.cues")
# Compiling the kernels for 16-bit floats pays only in a long lesson.
_LONG_LESSON_POSITIONS = 400_000


class Student:
    """`model` parses with the weights of the moment."""

    def __init__(self, base: Model, material: Material, random: np.random.Generator) -> None:
        self._base, self._random = base, random
        annotated, blocks = material.annotated, [b for b in (material.annotated, material.text) if b]
        forms = Counter(word.form for word in material.words)
        for block in blocks:
            forms.update(block.column(Field.FORM).to_list())
        keys = commonest_keys(list(forms), np.array(list(forms.values())), MOST_NGRAMS)
        description, self.network, ngrams = grow(base.as_stored(), keys, _labels(base, annotated))
        rules = ALL_RULES - broken_rules(annotated) if annotated else ALL_RULES
        description = structs.replace(description, rules=sorted(rule.value for rule in rules))
        self.model = Model(description, self.network.eval().run, base.lexicon, ngrams=ngrams)
        familiarity = self._familiarity(blocks[0]) if blocks else 0.0
        self._pace = pace(familiarity, annotated.word_count if annotated else 0)
        regularize(self.network, self._pace)
        self._limit_tags(material.words, annotated)
        self._add(
            Knowledge.of(
                context=self._estimate_context(blocks, is_annotated=bool(annotated)) if blocks else None
            )
        )

    def vectors(self, block: Block) -> np.ndarray | None:
        return remembered_vectors(self._base, block)

    def _limit_tags(self, words: Sequence[ListedWord], annotated: Block | None) -> None:
        """A listed word may get the tags of the list, and those that it has in the sentences."""
        possible: dict[str, set[str]] = {}
        for word in words:
            possible.setdefault(word.form.lower(), set()).add(UPOS[UPOS_IDS[word.upos]])
        if annotated and possible:
            for form, tag in zip(
                annotated.column(Field.FORM).to_list(), annotated.upos.tolist(), strict=True
            ):
                if tag != NO_TAG and form.lower() in possible:
                    possible[form.lower()].add(UPOS[tag])
        self._add(Knowledge.of(possible_tags={form: sorted(tags) for form, tags in possible.items()}))

    def learn(self, excerpts: Sequence[Excerpt], lesson: Lesson, on_step: Callable[[float], object]) -> None:
        model, network = self.model, self.network
        seed, context = int(self._random.integers(2**31)), model.knowledge.context or Context()
        examples = ExampleMaker(model.description, EXAMPLES, seed, ngrams=model.ngrams, context=context)
        is_long = lesson.steps * lesson.batch_positions > _LONG_LESSON_POSITIONS
        learner = Learner(network, examples, FrozenVectors(self.vectors) if model.lexicon else None, is_long)  # type: ignore[arg-type]
        optimizer = torch.optim.Adam(self._parameter_groups(lesson), betas=(0.9, 0.98), fused=True)
        batches = endless_batches(excerpts, lesson.batch_positions, self._random)
        fit(learner, optimizer, batches, lesson.steps, on_step)

    def _parameter_groups(self, lesson: Lesson) -> list[dict[str, Any]]:
        weights = dict(self.network.named_parameters())
        groups = [{"params": [weights.pop("spelling.table.weight")], "lr": self._pace.spelling_rate}]
        if lesson.has_sentences:
            outer = [weights.pop(name) for name in list(weights) if name.startswith(_OUTER_LAYERS)]
            groups.append({"params": outer, "lr": OUTER_RATE_FACTOR * self._pace.network_rate})
            groups.append({"params": list(weights.values()), "lr": self._pace.network_rate})
        return groups

    def _familiarity(self, block: Block) -> float:
        """0 where the base cannot judge, or where the user's scheme is another than the base's."""
        base = self._base
        if not base.description.tags_words or not set(base.description.deprels) <= set(self.model.deprels):
            return 0.0
        sample = first_words(block, _SAMPLE_WORDS)
        untagged = sample.with_columns({Field.UPOS: blank_column(sample.word_count)})
        words, _, tags, _ = pipeline.read(self.model, untagged, self.vectors(sample))
        assert tags
        return estimate_familiarity(words, tags, words.sentences)

    def _add(self, knowledge: Knowledge) -> None:
        self.model = replace(self.model, knowledge=self.model.knowledge | knowledge)

    def _estimate_context(self, blocks: Sequence[Block], *, is_annotated: bool) -> Context:
        """The order comes from the first block, around any heads, and the statistics from all the text."""
        text = first_words(join_blocks(blocks), _STATISTICS_WORDS)
        statistics = None
        if self.model.description.reads_cues:
            statistics = WordStatistics.count(text.column(Field.FORM), text.offsets)
        sample = first_words(blocks[0], _SAMPLE_WORDS)
        [passage] = pipeline.read(
            self.model, sample, self.vectors(sample), Options(keep_heads=is_annotated)
        ).passages
        return Context(passage.context.order, statistics=statistics)


def _labels(base: Model, annotated: Block | None) -> list[str]:
    """The labels that the student may give."""
    counts, known = Counter(annotated.deprels.to_list() if annotated else ()), base.description.deprels
    del counts[BLANK], counts[ROOT_DEPREL]
    new = [label for label in counts if label not in known]
    if sum(counts[label] for label in new) > _OTHER_SCHEME_SHARE * counts.total():
        return list(counts)
    return [*known, *new]
