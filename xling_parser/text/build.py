"""Rebuild the shipped splitters and language profiles: `python -m xling_parser.text.build TREEBANKS`."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import safetensors.numpy

from xling_parser.text.gold import GoldSentence, gold_sentences, gold_text, is_punctuated
from xling_parser.text.knowledge import Knowledge, Weights
from xling_parser.text.learning import GENERAL as GENERAL_TEMPLATES
from xling_parser.text.learning import Lessons, folds, learn
from xling_parser.text.profiles import learn_profiles
from xling_parser.text.recognition import DATA, PROFILES
from xling_parser.text.sources import source_treebanks
from xling_parser.text.splitter import GENERAL, knowledge_path
from xling_parser.text.variations import with_abbreviations, with_mark_as_letter, with_reduplication
from xling_parser.treebank.conllu import read_conllu

# These split as their language's followed treebank does, and are learnt together with it.
_ALIKE = ("Chinese-GSDSimp", "Hebrew-IAHLTknesset", "Indonesian-CSUI", "Italian-PUD", "Portuguese-Porttinari")
_MORE_ENGLISH = "ud-2.16/UD_English-EWT/en_ewt-ud-train.conllu*"
# Their marks mean what they mean in few other languages: as in transcriptions, or a hyphen that ends a word.
_NOT_GENERAL = ("akk", "aln", "egy", "ha", "lzh", "mt", "orv", "ro", "say")
# No language has more say in the general cues than this many tokens give it.
_GENERAL_TOKENS = 10_000
# Smaller weights are dropped, for size.
_LEAST_GENERAL_WEIGHT = 0.02
_LEAST_WEIGHTS = {
    "cuts": 0.05,
    "ends": 0.06,
    "pauses": 0.3,
    "stops": 0.04,
    "spaces": 0.08,
    "multiwords": 0.06,
}


class Sources(NamedTuple):
    followed: list[GoldSentence]
    others: list[GoldSentence]


def read_sources(root: Path) -> dict[str, Sources]:
    languages: dict[str, Sources] = defaultdict(lambda: Sources([], []))
    for treebank in source_treebanks(root):
        paths = [
            *treebank.training_files,
            *(root.glob(_MORE_ENGLISH) if treebank.name == "English-EWT" else ()),
        ]
        own = languages[treebank.language]
        sentences = own.followed if treebank.is_followed or treebank.name in _ALIKE else own.others
        sentences += gold_sentences(block for path in paths for block in read_conllu(path))
    return dict(sorted(languages.items()))


def learn_general(languages: Mapping[str, Sources]) -> Knowledge:
    """Cues that carry over between languages. They are learnt both with and without a vocabulary."""
    lessons, random = Lessons(GENERAL_TEMPLATES), Random(0)
    for code, sources in languages.items():
        if code in _NOT_GENERAL:
            continue
        sentences = sources.followed[
            : _GENERAL_TOKENS * len(sources.followed) // sum(map(len, sources.followed))
        ]
        for number, (part, vocabulary) in enumerate(folds(sentences, 4)):
            knowledge = Knowledge(vocabulary=vocabulary) if number == 0 else Knowledge()
            lessons.add(with_abbreviations(part, random), knowledge, is_punctuated(sentences))
            if random.random() < 0.15:
                for vary in (with_mark_as_letter, with_reduplication):
                    lessons.add_cuts(gold_text(vary(part[:50], random)), knowledge)
    return Knowledge(
        Weights(*(table.compact(_LEAST_GENERAL_WEIGHT) for table in lessons.corrections(Weights())))
    )


def learn_language(sources: Sources, general: Knowledge) -> Knowledge:
    """How the language differs from `general`. The followed treebank has the last word."""
    knowledge = general
    if sources.others:
        # Their multiword tokens follow other conventions.
        knowledge = learn(sources.others, general)
        weights = knowledge.weights._replace(multiwords=general.weights.multiwords)
        knowledge = replace(knowledge, weights=weights, rules=general.rules, conventions=general.conventions)
    knowledge = learn(with_abbreviations(sources.followed, Random(0)), knowledge)
    return _pruned(knowledge.plus_weights(general, -1))


def _pruned(knowledge: Knowledge) -> Knowledge:
    tables = {
        name: table.compact(_LEAST_WEIGHTS[name]) for name, table in knowledge.weights._asdict().items()
    }
    return replace(knowledge, weights=Weights(**tables))


def sentence_texts(sources: Sources) -> list[str]:
    sentences = [*sources.followed, *sources.others]
    return ["".join(token.form + " " * token.is_spaced for token in sentence) for sentence in sentences]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, help="the folder that holds sources/ and ud-2.16/")
    parser.add_argument("-o", "--output", type=Path, default=DATA)
    arguments = parser.parse_args()
    languages, folder = read_sources(arguments.treebanks), arguments.output
    folder.mkdir(parents=True, exist_ok=True)
    profiles = learn_profiles({code: sentence_texts(sources) for code, sources in languages.items()})
    (folder / PROFILES).write_bytes(safetensors.numpy.save(profiles._asdict()))
    stored = learn_general(languages).to_bytes()
    knowledge_path(folder, GENERAL).write_bytes(stored)
    general = Knowledge.from_bytes(stored, GENERAL)
    for code, sources in languages.items():
        size = knowledge_path(folder, code).write_bytes(learn_language(sources, general).to_bytes())
        print(f"{code}: {size:,} bytes", file=sys.stderr)


if __name__ == "__main__":
    main()
