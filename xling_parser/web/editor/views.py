"""What the page is told, as plain data."""

import unicodedata
from collections.abc import Sequence
from typing import Any

from xling_parser.pictures.scripts import is_right_to_left
from xling_parser.pictures.tree import DOUBT_THRESHOLD
from xling_parser.runtime.scored import Alternatives
from xling_parser.treebank.tags import Field, universal_deprel
from xling_parser.treebank.words import Word
from xling_parser.validity.checking import breaches
from xling_parser.web.editor.corrections import ARC
from xling_parser.web.editor.draft import CORRECTIONS, SOURCES, Node
from xling_parser.web.editor.session import Session
from xling_parser.web.editor.store import Entry

View = dict[str, Any]
PAGE_SIZE = 50
_CHART_POINTS, _WORDS_IN_A_POINT = 24, 40


def sentence_view(session: Session, entry: Entry | None) -> View | None:
    if entry is None:
        return None
    draft = session.draft(entry)
    whole, nodes = draft.as_accepted(), draft.words
    is_settled = all(node.locked >= {Field.UPOS, *ARC} for node in nodes)
    # With nothing left to guess, the sentence need not be scored at all.
    options = [Alternatives([], [])] * len(nodes) if is_settled else session.guesser.alternatives(draft)
    before, after = (session.worklist.neighbour(entry, side) for side in (-1, 1))
    is_saved = session.store.find(entry.key) is not None
    return {
        "key": entry.key,
        "name": entry.name,
        "state": "accepted" if entry.is_accepted and is_settled else "draft" if is_saved else "new",
        "rightToLeft": is_right_to_left(draft.text),
        "words": [_word_view(*parts) for parts in zip(whole.words, nodes, options, strict=True)],
        "tokens": [
            {"form": token.form, "size": len(token.words), "spaceAfter": token.has_space_after}
            for token in draft.tokens
        ],
        "breaches": [{"word": breach.word, "message": breach.message} for breach in breaches(whole)],
        "before": before and before.sentence.text,
        "after": after and after.sentence.text,
    }


def _word_view(word: Word, node: Node, options: Alternatives) -> View:
    arcs, tags = options
    relation = universal_deprel(word.deprel)
    is_arc_likely = node.locked >= ARC or any(
        (arc.head, universal_deprel(arc.deprel)) == (word.head, relation)
        and arc.probability >= DOUBT_THRESHOLD
        for arc in arcs
    )
    is_tag_likely = Field.UPOS in node.locked or any(
        tag.upos == word.upos and tag.probability >= DOUBT_THRESHOLD for tag in tags
    )
    return word._asdict() | {
        "locked": [field.name.lower() for field in node.locked],
        "doubtfulArc": not is_arc_likely,
        "doubtfulTag": not is_tag_likely,
        "arcs": [arc._asdict() for arc in arcs],
        "tags": [tag._asdict() for tag in tags],
    }


def progress_view(session: Session) -> View:
    entries = [entry for entry in session.store.entries if not entry.is_word_list]
    accepted = [entry.sentence for entry in entries if entry.is_accepted]
    counted = [
        (int(sentence.metadata[CORRECTIONS]), len(sentence.words))
        for sentence in accepted
        if sentence.metadata.get(CORRECTIONS, "").isdecimal()
    ]
    return {
        "accepted": len(accepted),
        "words": sum(len(sentence.words) for sentence in accepted),
        "drafts": len(entries) - len(accepted),
        "skipped": session.worklist.skipped_count,
        "chart": chart(counted),
    }


def chart(counted: Sequence[tuple[int, int]]) -> list[View]:
    """Corrections for each 100 words in runs of sentences, from each sentence's corrections and words."""
    run_words = max(_WORDS_IN_A_POINT, sum(words for _, words in counted) / _CHART_POINTS)
    points, corrections, words = [], 0, 0
    for number, (sentence_corrections, sentence_words) in enumerate(counted, 1):
        corrections, words = corrections + sentence_corrections, words + sentence_words
        if words >= run_words or number == len(counted):
            points.append({"sentences": number, "rate": 100 * corrections / words})
            corrections = words = 0
    return points


def list_view(session: Session, query: str, state: str, page: int) -> View:
    """The sentences that hold every word of `query`: in the text, or as a name, lemma, tag or label."""
    terms = unicodedata.normalize("NFC", query).casefold().split()
    entries = (entry for entry in session.store.entries if not entry.is_word_list)
    found = [entry for entry in entries if state in ("all", _state(entry)) and _matches(entry, terms)]
    rows = [
        {
            "key": entry.key,
            "name": entry.name,
            "text": entry.sentence.text,
            "words": len(entry.sentence.words),
            "state": _state(entry),
        }
        for entry in found[page * PAGE_SIZE : (page + 1) * PAGE_SIZE]
    ]
    return {"total": len(found), "size": PAGE_SIZE, "rows": rows}


def _state(entry: Entry) -> str:
    return "accepted" if entry.is_accepted else "draft"


def _matches(entry: Entry, terms: list[str]) -> bool:
    if not terms:
        return True
    text, rows = entry.sentence.text.casefold(), entry.sentence.conllu.casefold()
    return all(term in text or term == entry.name.casefold() or f"\t{term}\t" in rows for term in terms)


def accepted_conllu(session: Session) -> str:
    """The treebank as it would be published: no drafts, no word list, and none of the editor's comments."""
    accepted = (entry.sentence for entry in session.store.entries if entry.is_accepted)
    return "".join(sentence.with_metadata({CORRECTIONS: None, SOURCES: None}).conllu for sentence in accepted)


def words_view(session: Session, count: int) -> list[View]:
    """The corpus's commonest words, with the tags that they have been given."""
    tags = session.listed_tags()
    return [word._asdict() | {"tags": tags.get(word.form, [])} for word in session.supply.commonest(count)]
