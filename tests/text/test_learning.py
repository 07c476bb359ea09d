"""Learning to split a made-up language, whose right splitting is known."""

import io
import random
import re

import numpy as np
import pytest

from xling_parser.text import linear
from xling_parser.text.ends import _best_pauses
from xling_parser.text.hashing import Table, distinct, hash_strings, short_keys
from xling_parser.text.splitter import Splitter, shipped_splitter
from xling_parser.text.splitting import blocks_of_text
from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.word_list import ListedWord

GENERAL = shipped_splitter("")


def made_up(count, seed):
    """Lists of (token, words). `zu` is a prefix, `qo` is `qa o`, hyphens are cut and `pa ri` is a word."""
    rng = random.Random(seed)

    def stem():
        return "".join(rng.choice("ktmnsl") + rng.choice("aeiou") for _ in range(rng.randint(2, 3)))

    def tokens():
        word, other = stem(), stem()
        return rng.choice([
            [(word, [word])], [(word, [word])], [(f"zu{word}", ["zu", word])], [("qo", ["qa", "o"])],
            [("pa ri", ["pa ri"])], [(f"{word}\0", [word]), ("-\0", ["-"]), (other, [other])],
        ])  # fmt: skip

    sentences = []
    for _ in range(count):
        last = stem()
        sentences.append(
            [*(token for _ in range(6) for token in tokens()), (f"{last}\0", [last]), (".", ["."])]
        )
    return sentences


def conllu(sentences):
    """A token that ends in NUL has no space after it."""
    rows = []
    for sentence in sentences:
        rows.append(f"# text = {text_of([sentence])}")
        number = 1
        for token, words in sentence:
            span = f"{number}-{number + len(words) - 1}" if len(words) > 1 else number
            rows.append(
                f"{span}\t{token.rstrip(chr(0))}"
                + "\t_" * 7
                + ("\tSpaceAfter=No" if "\0" in token else "\t_")
            )
            rows += [
                f"{number + step}\t{word}" + "\t_" * 8 for step, word in enumerate(words) if len(words) > 1
            ]
            number += len(words)
        rows.append("")
    return "\n".join(rows)


def text_of(sentences):
    return " ".join(token for sentence in sentences for token, _ in sentence).replace("\0 ", "")


def words_of(text, splitter):
    blocks = blocks_of_text(text, splitter=splitter)
    return [[word.form for word in sentence.words] for block in blocks for sentence in block]


def learn(text, **options):
    return Splitter.learn(conllu_from_string(text), **{"base": GENERAL, **options})


@pytest.mark.parametrize("lacking", ["nothing", "# text.*\n", "SpaceAfter=No"])
def test_conventions_carry_over_to_new_words(lacking):
    splitter = learn(re.sub(lacking, "", conllu(made_up(150, 0))))
    new = made_up(20, 1)
    expected = [[word for _, words in sentence for word in words] for sentence in new]
    assert words_of(text_of(new), splitter) == expected != words_of(text_of(new), GENERAL)
    assert words_of(text_of(new), Splitter.from_bytes(splitter.to_bytes())) == expected


@pytest.mark.parametrize("count", [0, 1, 5, 50])
@pytest.mark.parametrize("has_stops", [True, False])
def test_sentences_without_spacing_spoil_nothing(count, has_stops):
    sentences = [sentence if has_stops else sentence[:-1] for sentence in made_up(count, 0)]
    splitter = learn(re.sub("# text.*\n|SpaceAfter=No", "", conllu(sentences)))
    text = 'Mila, tona (sela) "kuna"? Dr. Lomi nata 3.5 kela. Soma teni!'
    assert words_of(text, splitter) == words_of(text, GENERAL)
    assert [len(sentence) for sentence in words_of(text, splitter)] == [10, 6, 3]


def test_the_start_is_the_language_of_the_sentences():
    [block] = blocks_of_text(
        "Le chat dort dans la maison, mais le chien est dans le jardin.", splitter=GENERAL
    )
    for base in (None, shipped_splitter()):
        assert words_of("Il va au lit.", Splitter.learn([block], base=base)) == [
            ["Il", "va", "à", "le", "lit", "."]
        ]


def test_listed_words_stay_whole():
    text, forms = "Mila (k=o/ta) sela bzk. nata.", ["k=o/ta", "bzk."]
    splitter = Splitter.learn([], words=[ListedWord(form, "NOUN") for form in forms], base=GENERAL)
    assert words_of(text, splitter) == [["Mila", "(", "k=o/ta", ")", "sela", "bzk.", "nata", "."]]
    assert "k=o/ta" not in words_of(text, GENERAL)[0]


def test_raw_text_shows_an_abbreviation():
    corpus = [
        f"Sela {name} mat. {number} nata, mat. tona kela."
        for number, name in enumerate(["mila", "lomi"] * 20)
    ]
    text = "Sela tona kuna mat. Lomi nata kela."
    assert len(words_of(text, GENERAL)) == 2
    assert len(words_of(text, Splitter.learn([], text=corpus, base=GENERAL))) == 1


def test_a_recognising_splitter_is_stored_as_one():
    splitter = Splitter.from_bytes(shipped_splitter().to_bytes())
    assert "n't" in words_of("We don't know why the dog is here.", splitter)[0]


def test_damaged_and_newer_splitters_are_refused():
    stored = GENERAL.to_bytes()
    for damaged in (b"", stored[:1000], stored[:5000] + bytes(100) + stored[5100:]):
        with pytest.raises(InputError, match="damaged"):
            Splitter.from_bytes(damaged)
    newer = io.BytesIO()
    np.savez(newer, header=np.frombuffer(b'{"version": 2}', np.uint8))
    with pytest.raises(InputError, match="version 2; upgrade"):
        Splitter.from_bytes(newer.getvalue())


def test_tables_and_numbering_agree_with_dictionaries():
    words = random.Random(0).choices([f"w{number}" for number in range(300)], k=1000)
    hashes = hash_strings(words)
    assert [words[first] for first in distinct(hashes).firsts] == list(dict.fromkeys(words))
    table = Table(short_keys(hashes), np.ones(len(words)))
    assert table[hash_strings([*words, "other"])].tolist() == [*map(words.count, words), 0]


def test_a_joined_feature_learns_what_single_cues_cannot():
    first, second = np.random.default_rng(0).integers(2, size=(2, 200))
    features = linear.features(
        {"first": first, "second": second}, linear.templates("first, second, first second")
    )
    weights = linear.train(Table(), [linear.yes_or_no(features, first != second)], 5)
    assert np.array_equal(linear.scores(weights, features) > 0, first != second)


@pytest.mark.parametrize("seed", range(5))
def test_pauses_are_the_best_of_all_ways_to_cut(seed):
    rng = np.random.default_rng(seed)
    scores, lengths = rng.normal(size=8).astype(np.float32), rng.normal(size=4)
    given = np.isin(np.arange(8), (2, 7))

    def total(is_end):
        sizes = np.diff(np.flatnonzero(is_end), prepend=-1)
        return scores[is_end].sum() + lengths[sizes - 1].sum() if sizes.max() <= 4 else -np.inf

    ways = [given | (number >> np.arange(8) & 1 > 0) for number in range(256)]
    assert np.array_equal(_best_pauses(scores, given, lengths), max(ways, key=total))
