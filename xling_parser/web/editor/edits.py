"""The changes that can be made within one sentence, as the page sends them. `word` and `head` are IDs."""

from collections.abc import Collection
from typing import Literal

import msgspec

from xling_parser.treebank.tags import Field
from xling_parser.web.editor import corrections, segmentation
from xling_parser.web.editor.draft import ROOT, Draft, Node
from xling_parser.web.editor.errors import Refusal


class Edit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    action: Literal[
        "arc", "upos", "lemma", "feats", "xpos", "lock", "unlock",
        "form", "split", "join", "multiword", "group", "ungroup",
    ]  # fmt: skip
    word: int
    # The label, the tag or what was typed. An arc may have a head, a label or both.
    value: str = ""
    head: int | None = None


def apply_edit(draft: Draft, edit: Edit, labels: Collection[str]) -> None:
    word = word_at(draft, edit.word)
    match edit.action:
        case "arc":
            if edit.value:
                corrections.check_label(edit.value, labels)
            head = None if edit.head is None else ROOT if edit.head == 0 else word_at(draft, edit.head)
            corrections.set_arc(draft, word, head, edit.value or None)
        case "upos":
            corrections.set_tag(draft, word, edit.value)
        case "lemma" | "feats" | "xpos":
            corrections.set_text(word, Field[edit.action.upper()], edit.value)
        case "lock":
            corrections.lock(word)
        case "unlock":
            corrections.unlock(word)
        case "form":
            segmentation.respell(draft, word, edit.value)
        case "split":
            segmentation.split_word(draft, word, edit.value)
        case "join":
            segmentation.join_words(draft, word)
        case "multiword":
            segmentation.set_words_of_token(draft, word, edit.value)
        case "group":
            segmentation.group_tokens(draft, word)
        case "ungroup":
            segmentation.ungroup_token(draft, word)


def word_at(draft: Draft, number: int) -> Node:
    if not 1 <= number <= len(words := draft.words):
        raise Refusal(f"The sentence has no word {number}.")
    return words[number - 1]
