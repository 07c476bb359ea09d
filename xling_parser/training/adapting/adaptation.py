"""From a trained model and a user's material to a model of their language."""

import logging
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from xling_parser.runtime.description import Calibration
from xling_parser.runtime.knowledge import Knowledge
from xling_parser.runtime.model import Model
from xling_parser.runtime.stored import StoredModel, halved
from xling_parser.runtime.trials import Trial, best_temperatures
from xling_parser.training.adapting import plan
from xling_parser.training.adapting.material import Material, hold_back
from xling_parser.training.adapting.report import Report, compare
from xling_parser.training.adapting.self_teaching import listed_as_sentences, self_labelled
from xling_parser.training.adapting.student import Student
from xling_parser.training.examples import excerpts_of
from xling_parser.training.exporting import export_network
from xling_parser.training.fitting import Status, no_status, repeatable
from xling_parser.training.knowing import learn_morphology, learn_splitter, split_again
from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.joining import first_words
from xling_parser.treebank.tags import NO_TAG

logger = logging.getLogger(__name__)

# The share of the annotated lesson that comes before the held-back sentences are measured on and let in.
_FIRST_SHARE = 0.6
# Typical of adapted models. A temperature that is fitted on this many words counts as much.
_USUAL_TEMPERATURE, _USUAL_WORDS = 1.8, 100


class Adapted(NamedTuple):
    model: StoredModel
    report: Report


def adapt(
    base: Model, material: Material, *, seed: int, threads: int, measure: bool, status: Status = no_status
) -> Adapted:
    """Without `measure`, no sentences are held back, and the report is empty unless there is a dev file."""
    _check(base, material)
    with repeatable(seed, threads) as random:
        status("Reading", 0.0)
        splitter = learn_splitter(base, material) if base.description.tags_words else None
        if splitter and material.text and material.annotated:
            material = replace(material, text=split_again(material.text, splitter))
        student, report, calibration = teach(base, material, random, measure=measure, status=status)
        status("Learning the further columns", 0.0)
        morphology = learn_morphology(base, material.annotated, material.words, student.vectors, seed)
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
            "The adapted model measured WORSE than the one that it started from. Check the annotation, or add more."
        )
    tuned = base.as_stored().tuned_backbone
    return Adapted(
        replace(stored, weights=halved(stored.weights), knowledge=knowledge.files, tuned_backbone=tuned),
        report,
    )


def teach(
    base: Model, material: Material, random: np.random.Generator, *, measure: bool, status: Status = no_status
) -> tuple[Student, Report, Calibration]:
    """First the annotation alone; then, with any held-back sentences, also raw text as the student parses it."""
    annotated, held = material.annotated, None
    if annotated and measure and material.dev is None:
        annotated, held = hold_back(annotated, random)
    student = Student(base, replace(material, annotated=material.annotated), random)
    listed = excerpts_of([listed_as_sentences(material.words)]) if material.words else []
    word_count = material.annotated.word_count if material.annotated else 0
    if held:
        student.limit_tags(material.words, annotated)
    if first := excerpts_of([annotated] if annotated else []) + listed:
        lesson = plan.annotated_lesson(word_count, _FIRST_SHARE if held or material.text else 1.0)
        if not annotated:
            lesson = lesson._replace(
                network_rate=0.0,
                outer_rate=0.0,
                steps=plan.H.get("ls", 20),
                spelling_rate=plan.H.get("llr", 1e-2),
            )
        student.learn(first, lesson, lambda share: status("Learning", share))
    report, calibration = Report({}), Calibration(_USUAL_TEMPERATURE, _USUAL_TEMPERATURE)
    if held:
        report, calibration = _measure(base, student, held, was_held_back=True)
        student.limit_tags(material.words, material.annotated)
    gold = excerpts_of([material.annotated] if material.annotated else [])
    if material.text:
        text = first_words(material.text, plan.SELF_TAUGHT_WORDS)
        for _ in range(rounds := plan.H.get("rounds", 1)):
            status("Parsing the text", 0.0)
            taught = excerpts_of([self_labelled(student, text)])
            repeats = max(1, round(plan.H.get("gold", 0.5) * text.word_count / max(word_count, 200)))
            lesson = plan.self_taught_lesson(word_count, text.word_count)
            lesson = lesson._replace(steps=lesson.steps // rounds)
            student.learn(
                gold * repeats + taught + listed,
                lesson,
                lambda share: status("Learning from the text", share),
            )
    elif held:
        lesson = plan.annotated_lesson(word_count, 1 - _FIRST_SHARE)
        student.learn(gold + listed, lesson, lambda share: status("Learning the held-back sentences", share))
    if material.dev:
        report, calibration = _measure(base, student, material.dev, was_held_back=False)
    return student, report, calibration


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


def _measure(
    base: Model, student: Student, gold: Block, *, was_held_back: bool
) -> tuple[Report, Calibration]:
    """Both models are tried on the words alone, if they can tag."""
    vectors, with_tags = student.vectors(gold), not base.description.tags_words
    before, after = (Trial(model, gold, vectors, with_tags=with_tags) for model in (base, student.model))
    count = int(after.outcomes.has_head.sum())
    weight = count / (count + _USUAL_WORDS)
    head, label = (
        round(t**weight * _USUAL_TEMPERATURE ** (1 - weight), 2) for t in best_temperatures([after])
    )
    return compare(before, after, was_held_back=was_held_back), Calibration(head, label)
