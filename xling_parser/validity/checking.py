"""Where whole or partial trees break the rules. A blank cell is never held against a tree."""

from typing import NamedTuple

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.treebank.annotation import kept_heads
from xling_parser.treebank.block import NO_HEAD, Block
from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.sentence import Sentence
from xling_parser.treebank.tags import NO_TAG, UPOS, UPOS_IDS, Field
from xling_parser.validity.families import broken_by_tag, check_family
from xling_parser.validity.punctuation import check_punctuation
from xling_parser.validity.rules import ALL_RULES, BITS, RELATIONS, Rule, bits_of, rules_in
from xling_parser.validity.words import NO_RELATION, NODE, link_dependents, word_facts

_PUNCT_TAG, _PUNCT = UPOS_IDS["PUNCT"], RELATIONS["punct"]
_RULES_OF_MARKS = frozenset({Rule.LEAF_PUNCT, Rule.PUNCT_IS_PROJECTIVE, Rule.PUNCT_SPLITS_NO_ARC})
# A blank cell may hide the copula that excuses an `obl`, or a piece in the middle of a split word.
_NEED_WHOLE_TREE = BITS[Rule.OBL_NEEDS_PREDICATE] | BITS[Rule.GOESWITH_IS_ADJACENT]

_MESSAGES = {
    Rule.ONE_SUBJECT: "“{head}” has more than one subject. An outer subject is nsubj:outer or csubj:outer.",
    Rule.ONE_OBJECT: "“{head}” has more than one object.",
    Rule.OBL_NEEDS_PREDICATE: "“{head}” is a nominal and no predicate, so “{word}” should be nmod, not obl.",
    Rule.PUNCTUATION_IS_PUNCT: "“{word}” is tagged PUNCT, so its label should be punct.",
    Rule.PUNCT_IS_PROJECTIVE: "The arc to “{word}” passes over a word that is not under “{head}”.",
    Rule.PUNCT_SPLITS_NO_ARC: "Attached to “{head}”, “{word}” makes another arc non-projective.",
    Rule.GOESWITH_IS_ADJACENT: "The pieces of a split word must be next to each other.",
    Rule.GOESWITH_FOLLOWS_SPACE: "No space comes before “{word}”, so it cannot be goeswith.",
    Rule.TAG_OF_FIXED: "A proper noun cannot be part of a fixed expression; names are flat.",
}
_MESSAGES_OF_KINDS = {
    "tag-of": "“{word}” is {upos}, which does not suit the label {label}.",
    "leaf": "“{head}” is {label}, so “{word}” cannot depend on it in this way.",
    "rightward": "{label} goes from left to right, but “{word}” comes before its head.",
}


class Breach(NamedTuple):
    word: int  # the ID of the dependent whose arc breaks the rule
    rule: Rule
    message: str


def broken_rules(block: Block) -> frozenset[Rule]:
    """The rules that any sentence breaks. Heads that fit no tree raise an `InputError`."""
    facts = word_facts(block, block.upos, keep_labels=True)
    bits = np.bitwise_or.reduce(_check(block, facts, ALL_RULES))
    if bits & BITS[Rule.PUNCTUATION_IS_PUNCT]:
        # The decoder places whatever is tagged PUNCT, so what such words do under other labels counts too.
        facts["kept_relation"][facts["external_upos"] == _PUNCT_TAG] = NO_RELATION
        bits |= np.bitwise_or.reduce(_check(block, facts, _RULES_OF_MARKS))
    return frozenset(rules_in(int(bits)))


def breaches(sentence: Sentence, rules: frozenset[Rule] = ALL_RULES) -> list[Breach]:
    """Every breach of `rules`, in the order of the words. Heads that fit no tree raise an `InputError`."""
    [block] = conllu_from_string(sentence.conllu)
    facts = word_facts(block, block.upos, keep_labels=True)
    broken = _check(block, facts, rules)
    forms = block.column(Field.FORM).to_list()
    found = []
    for index in np.flatnonzero(broken).tolist():
        for rule in rules_in(int(broken[index])):
            kind, _, label = rule.value.rpartition("-")
            message = (_MESSAGES.get(rule) or _MESSAGES_OF_KINDS[kind]).format(
                word=forms[index],
                head=forms[max(block.heads[index] - 1, 0)],
                upos=UPOS[facts[index]["external_upos"]],
                label=label,
            )
            found.append(Breach(index + 1, rule, message))
    return found


def _check(block: Block, facts: np.ndarray, rules: frozenset[Rule]) -> np.ndarray:
    """For each word, the bits of the rules that it breaks."""
    heads = kept_heads(block)
    relations = facts["kept_relation"].copy()
    is_partial = (heads == NO_HEAD) | (heads > 0) & (relations == NO_RELATION)
    # Under the rules, punctuation can only become `punct`, and any other word only something else.
    is_mark = facts["external_upos"] == _PUNCT_TAG
    is_implied = (relations == NO_RELATION) & (heads > 0)
    relations[is_implied & is_mark] = _PUNCT
    relations[is_implied & ~is_mark & (block.upos != NO_TAG)] = RELATIONS["other"]
    broken = np.zeros(block.word_count, np.int64)
    _check_sentences(facts, heads, relations, is_partial, block.offsets, bits_of(rules), broken)
    return broken


@compiled(nogil=True)
def _check_sentences(
    facts: np.ndarray,
    heads: np.ndarray,
    relations: np.ndarray,
    is_partial: np.ndarray,
    offsets: np.ndarray,
    all_rules: int,
    broken: np.ndarray,
) -> None:
    for sentence in range(len(offsets) - 1):
        start, stop = offsets[sentence], offsets[sentence + 1]
        tree, tree_heads = np.zeros(stop - start + 1, NODE), np.zeros(stop - start + 1, np.int64)
        rules = all_rules
        for word in range(1, len(tree)):
            index = start + word - 1
            tree[word].facts, tree[word].relation = facts[index], relations[index]
            tree[word].head = tree_heads[word] = heads[index]
            if is_partial[index]:
                rules &= ~_NEED_WHOLE_TREE
        link_dependents(tree)
        for head in range(len(tree)):
            check_family(tree, head, rules)
        for word in range(1, len(tree)):
            bits = tree[word].broken | broken_by_tag(tree, word) & rules
            if tree[word].relation == _PUNCT:
                bits |= check_punctuation(tree_heads, word, rules)
            broken[start + word - 1] = bits
