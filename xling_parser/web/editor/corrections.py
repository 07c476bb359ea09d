"""Changing a word's annotation. What is set is locked, and the locked arcs always fit some tree."""

import re
import unicodedata
from collections.abc import Collection

from xling_parser.treebank.confirmation import LOCKABLE
from xling_parser.treebank.tags import BLANK, ROOT_DEPREL, UPOS, Field, universal_deprel
from xling_parser.validity.rules import RELATIONS
from xling_parser.web.editor.draft import CORRECTIONS, ROOT, Draft, Node
from xling_parser.web.editor.errors import Refusal

UD_RELATIONS = RELATIONS.keys() - {BLANK, "subj", "other"}
ARC = {Field.HEAD, Field.DEPREL}
_FEATURE = re.compile(
    r"([A-Z][A-Za-z0-9]*(?:\[[a-z0-9]+\])?)=([A-Z0-9][A-Za-z0-9]*(?:,[A-Z0-9][A-Za-z0-9]*)*)"
)
_LABEL = re.compile(r"[a-z]+(:[a-z]+)?")


def set_tag(draft: Draft, word: Node, upos: str) -> None:
    check_tag(upos)
    if Field.UPOS not in word.locked and word.cells[Field.UPOS] != upos:
        draft.set_comment(CORRECTIONS, draft.corrections + 1)
    word.cells[Field.UPOS] = upos
    word.locked.add(Field.UPOS)


def set_arc(draft: Draft, word: Node, head: Node | None, deprel: str | None) -> None:
    """
    Lock a head, a label or both. A label is a judgement on its arc, so it locks the head too.

    The newest correction wins: a locked arc that would make a cycle or a second root with it is released.
    """
    if head is word:
        raise Refusal("A word cannot be its own head.")
    if head is None:
        head = ROOT if deprel == ROOT_DEPREL else word.head
    if deprel is not None and (deprel == ROOT_DEPREL) != (head is ROOT):
        raise Refusal(
            "The root of the sentence, and no other word, has the label root. Change the head first."
        )
    if not word.locked & ARC and (head is not word.head or deprel not in (None, word.cells[Field.DEPREL])):
        draft.set_comment(CORRECTIONS, draft.corrections + 1)
    if head is ROOT:
        deprel = ROOT_DEPREL
    elif word.cells[Field.DEPREL] == ROOT_DEPREL:
        word.release_arc()
    word.head = head
    word.locked.add(Field.HEAD)
    if deprel is not None:
        word.cells[Field.DEPREL] = deprel
        word.locked.add(Field.DEPREL)
    release_conflicts(draft, keep=word)


def set_text(word: Node, field: Field, typed: str) -> None:
    """Lock a lemma, features or XPOS. Nothing typed locks a blank."""
    value = _features(typed) if field == Field.FEATS else tidy(typed)
    if field == Field.XPOS and " " in value:
        raise Refusal("XPOS cannot hold a space.")
    word.cells[field] = value or BLANK
    word.locked.add(field)


def lock(word: Node) -> None:
    """Confirm the tag and the arc as they stand."""
    word.locked |= {Field.UPOS, *ARC}


def unlock(word: Node) -> None:
    word.locked.clear()


def is_wholly_locked(draft: Draft) -> bool:
    return all(word.locked == set(LOCKABLE) for word in draft.words)


def release_conflicts(draft: Draft, keep: Node | None = None) -> None:
    """Release locked arcs, but never that of `keep`, until the rest fit a tree with one root."""
    words = sorted(draft.words, key=lambda word: word is not keep)
    present = {ROOT, *words}
    for word in words:
        is_labelled_root = Field.DEPREL in word.locked and word.cells[Field.DEPREL] == ROOT_DEPREL
        if is_labelled_root and Field.HEAD not in word.locked:
            word.head = ROOT
            word.locked.add(Field.HEAD)
        is_mislabelled = word.locked >= ARC and is_labelled_root != (word.head is ROOT)
        if word.head not in present and Field.HEAD in word.locked or is_mislabelled:
            word.release_arc()
        elif word.head not in present:
            word.head = None
    for extra_root in [word for word in words if _locked_head(word) is ROOT][1:]:
        extra_root.release_arc()
    for word in words:
        if word.head is not None and _is_on_cycle(word):
            # The annotator has put the head above this word, so it is the head's own arc that gives way.
            word.head.release_arc()
    if all(word.locked & ARC and _locked_head(word) is not ROOT for word in words):
        # Every word has a label that rules it out as the root.
        next(word for word in words if Field.HEAD not in word.locked).release_arc()


def check_tag(upos: str) -> None:
    if upos not in UPOS[1:]:
        raise Refusal(f"{upos} is not one of the 17 universal tags.")


def check_label(deprel: str, known: Collection[str]) -> None:
    """A label is one of `known`, or a new subtype of one."""
    if deprel not in known and not (_LABEL.fullmatch(deprel) and universal_deprel(deprel) in known):
        raise Refusal(f"{deprel} is not a relation of UD. A subtype is written as in nmod:poss.")


def tidy(typed: str) -> str:
    """Typed text as a cell may hold it: composed, on one line, with single spaces."""
    text = " ".join(typed.split())
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise Refusal("That holds a character which is not text.")
    return unicodedata.normalize("NFC", text)


def _features(typed: str) -> str:
    """FEATS in UD's order, from pairs between bars or spaces."""
    values: dict[str, set[str]] = {}
    for pair in re.sub(r" ?([=,]) ?", r"\1", tidy(typed)).replace("|", " ").split():
        if match := _FEATURE.fullmatch(pair):
            values.setdefault(match[1], set()).update(match[2].split(","))
        elif pair != BLANK:
            raise Refusal(f"{pair} is not a feature. Write them with capitals, as in Case=Nom|Number=Sing.")
    pairs = (f"{name}={','.join(sorted(found, key=str.lower))}" for name, found in values.items())
    return "|".join(sorted(pairs, key=str.lower))


def _locked_head(word: Node) -> Node | None:
    return word.head if Field.HEAD in word.locked else None


def _is_on_cycle(word: Node) -> bool:
    seen, above = set(), _locked_head(word)
    while above is not None and above not in seen:
        seen.add(above)
        above = _locked_head(above)
    return word in seen
