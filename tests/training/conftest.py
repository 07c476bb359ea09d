import codecs

import pytest

import xling_parser


@pytest.fixture(scope="session")
def strange(examples):
    """The English examples as a language that no backbone knows: sentences to learn from, and to test on."""

    def disguised(name):
        return [
            xling_parser.Sentence.from_words(
                [
                    word._replace(form=codecs.encode(word.form, "rot13"), lemma="_", misc="_")
                    for word in sentence
                ]
            )
            for sentence in xling_parser.read(examples / f"{name}.conllu")
        ]

    return disguised("en-train"), disguised("en-dev")


@pytest.fixture(scope="session")
def share_right():
    """Of the words of `gold`, the share for which a parser finds the given columns from the words alone."""

    def measure(parser, gold, *columns):
        parsed = parser.parse([[word.form for word in sentence] for sentence in gold])
        pairs = [pair for both in zip(gold, parsed, strict=True) for pair in zip(*both, strict=True)]
        return sum(all(getattr(a, c) == getattr(b, c) for c in columns) for a, b in pairs) / len(pairs)

    return measure
