"""From a trained model and a user's material to a model of their language."""

import logging
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec import structs

from xling_parser.runtime.description import Calibration
from xling_parser.runtime.knowledge import Knowledge
from xling_parser.runtime.model import Model
from xling_parser.runtime.stored import StoredModel, halved
from xling_parser.runtime.trials import Trial, best_temperatures
from xling_parser.training.adapting import plan
from xling_parser.training.adapting.report import Report, compare
from xling_parser.training.adapting.self_teaching import listed_as_sentences, self_labelled
from xling_parser.training.adapting.student import Student
from xling_parser.training.examples import excerpts_of
from xling_parser.training.exporting import export_network
from xling_parser.training.fitting import Status, no_status, repeatable
from xling_parser.training.growing import USUAL_TEMPERATURE
from xling_parser.training.knowing import learn_morphology, learn_splitter, split_again
from xling_parser.training.material import Material, hold_back
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.joining import first_words
from xling_parser.treebank.tags import NO_TAG

logger = logging.getLogger(__name__)

# A temperature that is fitted on this many words counts as much as the usual one.
_USUAL_WORDS = 100


class Adapted(NamedTuple):
    model: StoredModel
    report: Report


class Measured(NamedTuple):
    report: Report
    calibration: Calibration


_UNMEASURED = Measured(Report({}), Calibration(USUAL_TEMPERATURE, USUAL_TEMPERATURE))


def adapt(
    base: Model, material: Material, *, seed: int, measure: bool, status: Status = no_status
) -> Adapted:
    """Without `measure`, no sentences are held back, and the report is empty unless there is a dev file."""
    _check(base, material)
    with repeatable(seed) as random:
        status("Reading", 0.0)
        splitter = learn_splitter(base, material) if base.description.tags_words else None
        if splitter and material.text and material.annotated:
            material = replace(material, text=split_again(material.text, splitter))
        student, (report, calibration) = teach(base, material, random, status), _UNMEASURED
        if material.dev:
            report, calibration = _measure(base, student, material.dev, was_held_back=False)
        elif measure:
            report, calibration = _trial_run(base, material, random, status)
        status("Learning the further columns", 0.0)
        morphology = learn_morphology(base, material, student.vectors, seed)
        status("Saving", 0.0)
        description = structs.replace(student.model.description, calibration=calibration)
        assert student.model.ngrams
        stored = export_network(
            student.network,
            description,
            updates=base.as_stored().updates,
            ngram_keys=student.model.ngrams.keys,
        )
    knowledge = student.model.knowledge | Knowledge.of(
        splitter=splitter,
        morphology=morphology,
        sentences=[material.annotated] if material.annotated else [],
        listed_words=material.words,
    )
    if report.is_worse:
        logger.warning(
            "The adapted model measured WORSE than the one that it started from. "
            "Check the annotation, or add more."
        )
    tuned = base.as_stored().tuned_backbone
    return Adapted(
        replace(stored, weights=halved(stored.weights), knowledge=knowledge.files, tuned_backbone=tuned),
        report,
    )


def teach(
    base: Model, material: Material, random: np.random.Generator, status: Status = no_status
) -> Student:
    """First the annotation alone; then also the raw text, as the student parses it by then."""
    student = Student(base, material, random)
    gold = excerpts_of([material.annotated] if material.annotated else [])
    listed = excerpts_of([listed_as_sentences(material.words)] if material.words else [])
    word_count = sum(map(len, gold))
    if gold or listed:
        lesson = plan.annotated_lesson(word_count) if gold else plan.LISTED_LESSON
        student.learn(gold + listed, lesson, lambda share: status("Learning", share))
    if material.text:
        text = first_words(material.text, plan.SELF_TAUGHT_WORDS)
        repeats = plan.repeats_of_annotated(word_count, text.word_count)
        for number, lesson in enumerate(lessons := plan.self_taught_lessons(word_count, text.word_count), 1):
            report_step = partial(status, f"Learning from the text, round {number} of {len(lessons)}")
            report_step(0.0)
            student.learn(
                gold * repeats + listed + excerpts_of([self_labelled(student, text)]), lesson, report_step
            )
    return student


def _trial_run(base: Model, material: Material, random: np.random.Generator, status: Status) -> Measured:
    """Measure a second student, which learns briefly, and without some of the sentences or the raw text."""
    rest, held = hold_back(material.annotated, random) if material.annotated else (None, None)
    if rest is None or held is None:
        return _UNMEASURED
    student, lesson = (
        Student(base, replace(material, annotated=rest), random),
        plan.trial_lesson(rest.word_count),
    )
    student.learn(excerpts_of([rest]), lesson, partial(status, "Measuring, with some sentences held back"))
    return _measure(base, student, held, was_held_back=True)


def _check(base: Model, material: Material) -> None:
    if not (material.annotated or material.words or material.text):
        raise UsageError("there is nothing to learn from; give annotated sentences, a word list or text")
    if not base.description.tags_words:
        blocks = [block for block in (material.annotated, material.text, material.dev) if block]
        if material.words or any(NO_TAG in block.upos for block in blocks):
            raise UsageError(
                "this model reads tags and cannot predict them, so it needs a tag on every word and no word "
                "list; start from `accurate` instead"
            )


def _measure(base: Model, student: Student, gold: Block, *, was_held_back: bool) -> Measured:
    """Both models are tried on the words alone, if they can tag."""
    vectors, with_tags = student.vectors(gold), not base.description.tags_words
    before, after = (Trial(model, gold, vectors, with_tags=with_tags) for model in (base, student.model))
    count = int(after.outcomes.has_head.sum())
    weight = count / (count + _USUAL_WORDS)
    head, label = (
        round(t**weight * USUAL_TEMPERATURE ** (1 - weight), 2) for t in best_temperatures([after])
    )
    return Measured(compare(before, after, was_held_back=was_held_back), Calibration(head, label))
