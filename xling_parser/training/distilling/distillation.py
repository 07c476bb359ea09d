"""From a teacher and a corpus to a compact model of that corpus's language."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from xling_parser.compute import Compute
from xling_parser.runtime import pipeline
from xling_parser.runtime.cells import blank_column
from xling_parser.runtime.description import Calibration
from xling_parser.runtime.knowledge import Knowledge
from xling_parser.runtime.model import Model, start_model
from xling_parser.runtime.options import DEFAULT_OPTIONS, Options
from xling_parser.runtime.stored import StoredModel, halved
from xling_parser.runtime.trials import Trial, best_temperatures
from xling_parser.scoring.official import official_scores
from xling_parser.text.splitter import Splitter
from xling_parser.text.splitting import blocks_of_text
from xling_parser.training.distilling.compact import train_compact
from xling_parser.training.distilling.sampling import sample_runs
from xling_parser.training.distilling.teacher import analyse, completed
from xling_parser.training.fitting import Status, repeatable
from xling_parser.training.knowing import learn_morphology
from xling_parser.training.material import Material
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.joining import first_words, join_blocks, take_sentences
from xling_parser.treebank.tags import Field

_FEWEST_WORDS, _HELD_SHARE, _MOST_HELD_WORDS, _TIMED_WORDS = 500, 0.03, 3000, 30_000
# How often the user's own sentences come round for each pass over the teacher's.
_GOLD_REPEATS = 2
_ANNOTATION = (Field.LEMMA, Field.UPOS, Field.XPOS, Field.FEATS, Field.HEAD, Field.DEPREL)


@dataclass(frozen=True)
class Agreement:
    """`scores` are percentages by the official scorer's names, with the teacher's analysis taken as right."""

    scores: dict[str, float]
    held_back_words: int
    learnt_words: int
    words_per_second: float

    def __str__(self) -> str:
        scores = ", ".join(f"{name} {score:.1f}" for name, score in self.scores.items())
        return (
            f"Learnt from {self.learnt_words:,} words.\n"
            f"Agreement with the teacher on {self.held_back_words:,} held-back words: {scores}.\n"
            f"Speed from raw text, on one thread: {round(self.words_per_second, -3):,.0f} words a second."
        )


class Distilled(NamedTuple):
    model: StoredModel
    report: Agreement


def distill(
    teacher: Model,
    corpus: Iterable[Block],
    *,
    sample_words: int,
    language: str | None,
    work: Path | None,
    seed: int,
    status: Status,
) -> Distilled:
    """The teacher's analyses are kept in the folder `work`, if there is one, and found there again."""
    if not teacher.description.tags_words:
        raise UsageError("the teacher must tag words itself, as `accurate` and models adapted from it do")
    if sample_words < _FEWEST_WORDS:
        raise UsageError(f"the sample is {sample_words} words; expected {_FEWEST_WORDS} or more")
    with repeatable(seed) as random:
        status("Reading the corpus", 0.0)
        runs = sample_runs(corpus, sample_words, random)
        if (word_count := sum(run.word_count for run in runs)) < _FEWEST_WORDS or len(runs) < 2:
            raise UsageError(
                f"the corpus has {word_count} words, but it needs {_FEWEST_WORDS} in over ten sentences, and "
                "20,000 to be of much use"
            )
        parsed = join_blocks(analyse(teacher, runs, Options(language=language), work, status))
        held = first_words(parsed, round(min(_HELD_SHARE * word_count, _MOST_HELD_WORDS)))
        gold = [completed(teacher, block) for block in teacher.knowledge.sentences]
        taught = [*gold, *_without(parsed.part(len(held), len(parsed)), gold)]
        on_step = partial(status, "The student is learning")
        stored = train_compact(teacher.description, gold * (_GOLD_REPEATS - 1) + taught, random, on_step)
    status("Learning to split text, and the further columns", 0.0)
    sentences, listed = join_blocks(taught), teacher.knowledge.listed_words
    knowledge = teacher.knowledge | Knowledge.of(
        splitter=teacher.knowledge.splitter or Splitter.learn([sentences]),
        morphology=learn_morphology(
            teacher, Material(sentences, listed, None, None), lambda block: None, seed
        ),
    )
    stored = replace(stored, weights=halved(stored.weights), knowledge=knowledge.without_context().files)
    student = start_model(stored, Compute(1))
    calibration = Calibration(*best_temperatures([Trial(student, held, None, with_tags=False)]))
    stored = replace(stored, description=structs.replace(stored.description, calibration=calibration))
    report = Agreement(
        _agreement(student, held), held.word_count, sentences.word_count, _speed(student, parsed)
    )
    return Distilled(stored, report)


def _without(parsed: Block, gold: list[Block]) -> list[Block]:
    """The teacher's sentences, but for those that the user has annotated."""
    if not gold:
        return [parsed]
    known = {tuple(word.form for word in sentence) for block in gold for sentence in block}
    kept = [index for index, s in enumerate(parsed) if tuple(word.form for word in s) not in known]
    return [take_sentences(parsed, kept)] if kept else []


def _agreement(student: Model, held: Block) -> dict[str, float]:
    words = held.with_columns(dict.fromkeys(_ANNOTATION, blank_column(held.word_count)))
    scores = official_scores([held], pipeline.parse_together(student, [words], DEFAULT_OPTIONS).blocks)
    return {name: scores[name].f1 for name in ("UPOS", "UFeats", "Lemmas", "UAS", "LAS")}


def _speed(student: Model, parsed: Block) -> float:
    """The better of two runs, as the first loads compiled code."""
    text, rates = "\n".join(sentence.text for sentence in first_words(parsed, _TIMED_WORDS)), []
    for _ in range(2):
        start = time.thread_time()
        blocks = list(blocks_of_text(text, splitter=student.knowledge.splitter))
        pipeline.parse_together(student, blocks, DEFAULT_OPTIONS)
        rates.append(sum(block.word_count for block in blocks) / max(time.thread_time() - start, 1e-3))
    return max(rates)
