import math
import unicodedata
from collections import Counter

import numpy as np

from xling_parser.suggesting import sentences
from xling_parser.suggesting.sentences import SentenceChooser
from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.sentence import Sentence


def lines_of(chosen):
    return [" ".join(word.form for word in sentence) for sentence in chosen]


def test_each_choice_covers_the_most_for_its_length(blocks_of):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("aeikmnost"), rng.integers(1, 7))) for _ in range(300)]
    lines = [" ".join(words[rank % 300] for rank in rng.zipf(1.3, rng.integers(4, 12))) for _ in range(120)]
    lines = list(dict.fromkeys(lines))
    counts = Counter(name for line in lines for word in line.split() for name in sentences._features(word))
    covered = set()

    def features(line):
        return {name for word in line.split() for name in sentences._features(word)}

    def value(line):
        shares = {name: 1 if name[0] == "=" else sentences._PIECE_WORTH for name in features(line) - covered}
        worth = sum(share * math.sqrt(counts[name]) for name, share in shares.items())
        return worth / (len(line.split()) + sentences._OVERHEAD_WORDS)

    for line in lines_of(SentenceChooser(blocks_of(lines[:50], lines[50:])).choose(40)):
        assert math.isclose(value(line), max(map(value, lines)))
        covered |= features(line)


def test_every_sentence_comes_once_and_repeats_never(blocks_of):
    chooser = SentenceChooser(blocks_of(["a b", "b a", "A b"], ["a", "a b"]))
    assert lines_of(chooser.choose(2) + chooser.choose(9)) == ["a b", "b a", "a"]
    assert chooser.choose(1) == SentenceChooser([]).choose(1) == []


def test_what_is_learnt_loses_its_worth(blocks_of):
    lines = ["kuru kuru pama tilo", "sevi wend"]
    assert lines_of(SentenceChooser(blocks_of(lines)).choose(1)) == lines[:1]
    by_sentence, by_words = SentenceChooser(blocks_of(lines)), SentenceChooser(blocks_of(lines))
    by_sentence.learn(["Tilo", "unheard", "KURU"])
    by_words.learn_words(["tilo", "kuru"])
    assert lines_of(by_sentence.choose(2)) == lines_of(by_words.choose(2)) == lines[::-1]


def test_a_learnt_sentence_is_known_however_it_is_cut_or_encoded(blocks_of):
    chooser = SentenceChooser(blocks_of(["l'été vient", "près du feu", "autre chose"]))
    chooser.learn(unicodedata.normalize("NFD", "L' été vient").split())
    chooser.learn(Sentence.from_words(["près", "de", "le", "feu"]).with_metadata(text="près du feu"))
    assert lines_of(chooser.choose(3)) == ["autre chose"]

    expanded = Sentence.from_words(["près", "de", "le", "feu"]).with_metadata(text="près du feu")
    chooser = SentenceChooser(conllu_from_string(expanded.conllu))
    chooser.learn(["près", "du", "feu"])
    assert chooser.choose(1) == []


def test_numbers_addresses_and_endless_sentences_do_not_win(blocks_of):
    endless = " ".join(f"{a}{b}ana" for a in "bcdfghjklmnp" for b in "aeiouywrst")
    lines = [endless, "12 345 6 78 90", "example.org/a-long/path/with/many/odd/letters", "mi lukin e waso"]
    chosen = lines_of(SentenceChooser(blocks_of(lines)).choose(4))
    assert (chosen[0], chosen[-1]) == (lines[-1], endless)
