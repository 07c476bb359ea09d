"""The annotator's word list, which the treebank's file keeps as one marked block."""

from collections.abc import Sequence

from xling_parser.treebank.confirmation import MARKS_VERSION, WORD_LIST_MARK, confirmed
from xling_parser.treebank.scanner import MAX_SENTENCE_WORDS
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import ROOT_DEPREL, Field
from xling_parser.treebank.word_list import ListedWord
from xling_parser.web.editor.corrections import check_tag, tidy
from xling_parser.web.editor.draft import ROOT, Draft, Node, Token
from xling_parser.web.editor.errors import Refusal


def changed(blocks: Sequence[Sentence], form: str, tag: str, *, is_wanted: bool) -> list[Sentence]:
    """The list with or without this tag for this word: one block, or none if it is empty."""
    if not (form := tidy(form)):
        raise Refusal("A word cannot be empty.")
    check_tag(tag)
    listed = [word for word in confirmed(blocks).words if (word.form, word.upos) != (form, tag)]
    if is_wanted:
        listed.append(ListedWord(form, tag))
    if len(listed) > MAX_SENTENCE_WORDS:
        raise Refusal(f"The word list is full, at {MAX_SENTENCE_WORDS:,} entries. Go on with sentences.")
    return [_block(listed)] if listed else []


def _block(listed: list[ListedWord]) -> Sentence:
    """Every word hangs from the first, only so that the file stays valid."""
    nodes = [Node(word.form) for word in listed]
    for node, word in zip(nodes, listed, strict=True):
        node.cells |= {Field.UPOS: word.upos, Field.LEMMA: word.lemma, Field.FEATS: word.feats}
        node.head, node.cells[Field.DEPREL] = nodes[0], "punct" if word.upos == "PUNCT" else "list"
    nodes[0].head, nodes[0].cells[Field.DEPREL] = ROOT, ROOT_DEPREL
    draft = Draft([], [Token([node]) for node in nodes])
    draft.set_comment("sent_id", "word-list")
    draft.set_comment("text", draft.text)
    draft.set_comment(WORD_LIST_MARK, MARKS_VERSION)
    return draft.as_accepted()
