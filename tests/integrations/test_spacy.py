import pickle

import pytest
import spacy
from spacy import displacy
from spacy.matcher import DependencyMatcher, Matcher
from spacy.tokens import Doc

import xling_parser

# Registers the factory even where the package's entry points are not installed.
import xling_parser.integrations.spacy

TEXTS = ["Der Hund schläft. Die Katze frisst Fisch.", "", " \n", "\n Wir  gehen.\n\nSie bleibt\u200b hier. "]


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("xx")
    nlp.add_pipe("xling", config={"threads": 1})
    try:
        nlp("a")
    except xling_parser.InputError as error:
        if "could not be downloaded" not in str(error):
            raise
        pytest.skip("the backbone cannot be downloaded")
    return nlp


def rows(doc):
    return [(t.text, t.pos_, t.lemma_, str(t.morph), t.head.i, t.dep_, t.is_sent_start) for t in doc]


def test_a_doc_gets_the_parsers_own_analysis(nlp):
    doc = nlp(TEXTS[0])
    assert [span.text for span in doc.sents] == ["Der Hund schläft.", "Die Katze frisst Fisch."]
    for span, sentence in zip(doc.sents, nlp.get_pipe("xling").parser.parse_text(TEXTS[0]), strict=True):
        assert (span.root.text, span.root.dep_) == (sentence.root.form, "ROOT")
        for token, word in zip(span, sentence, strict=True):
            assert (token.pos_, token.morph.to_dict()) == (word.upos, word.features)
            assert token.lemma_ == (word.form if word.lemma == "_" else word.lemma)
            assert [child.text for child in token.children] == [child.text for child in word.children]


def test_the_batch_size_changes_nothing_and_spaces_stay(nlp):
    alone = [rows(nlp(text)) for text in TEXTS]
    for size in (1, 3):
        assert [rows(doc) for doc in nlp.pipe(TEXTS, batch_size=size)] == alone
    doc = nlp(TEXTS[-1])
    assert doc.text == TEXTS[-1] and [span.root.text[:5] for span in doc.sents] == ["gehen", "bleib"]
    assert {(token.pos_, token.dep_) for token in doc if token.is_space} == {("SPACE", "dep")}


def test_matchers_and_displacy_work(nlp):
    doc, matcher, tree_matcher = nlp(TEXTS[0]), Matcher(nlp.vocab), DependencyMatcher(nlp.vocab)
    matcher.add("subject", [[{"POS": "DET"}, {"DEP": "nsubj", "LEMMA": {"NOT_IN": [""]}}]])
    matcher.add("none", [[{"MORPH": {"IS_SUPERSET": ["Case=Abs"]}}]])
    assert [span.text for span in matcher(doc, as_spans=True)] == ["Der Hund", "Die Katze"]
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB"}}
    below = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "object", "RIGHT_ATTRS": {"DEP": "obj"}}
    tree_matcher.add("object", [[verb, below]])
    assert [[doc[at].text for at in match] for _, match in tree_matcher(doc)] == [["frisst", "Fisch"]]
    assert displacy.render(doc, jupyter=False).count(">nsubj<") == 2


def test_given_tokens_tags_and_sentences_are_kept_through_saving(examples, tmp_path):
    nlp = spacy.blank("xx")
    nlp.add_pipe("xling", config={"model": "fast", "options": {"order": "none"}})
    nlp.to_disk(tmp_path)
    given = xling_parser.read(examples / "ja.conllu")
    words = [word for sentence in given for word in sentence]
    parsed = xling_parser.load("fast").with_options(order="none").parse(given)
    expected = [word.head - word.id if word.head else 0 for sentence in parsed for word in sentence]
    for pipeline in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        doc = Doc(
            pipeline.vocab,
            [word.form for word in words],
            pos=[word.upos for word in words],
            morphs=[word.feats for word in words],
            sent_starts=[word.id == 1 for word in words],
        )
        doc = pipeline(doc)
        assert [token.head.i - token.i for token in doc] == expected
        assert [len(span) for span in doc.sents] == list(map(len, given))


def test_our_own_words_spell_the_text(nlp):
    splitting = xling_parser.integrations.spacy.Component(nlp.get_pipe("xling").parser, split_words=True)
    for text in [*TEXTS, "Le cafe\u0301  du port n'ouvre pas. "]:
        assert splitting(nlp.make_doc(text)).text == text
    doc = splitting(nlp.make_doc("猫が魚を食べる。犬が寝る。"))
    assert len(doc) > 8 and [span.text for span in doc.sents] == ["猫が魚を食べる。", "犬が寝る。"]
