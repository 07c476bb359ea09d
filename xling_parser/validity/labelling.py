"""The labels of a given tree that keep the rules and give up the least score."""

import numpy as np

from xling_parser.compiling import compiled
from xling_parser.validity.families import broken_by_tag, check_family
from xling_parser.validity.rules import RELATIONS, Rule, bits_of
from xling_parser.validity.words import NO_RELATION, NODE, link_dependents

_ROOT = RELATIONS["root"]
# The rules that another label for the head may satisfy.
_TURN_ON_HEAD = bits_of([Rule.OBL_NEEDS_PREDICATE, *(rule for rule in Rule if rule.value.startswith("leaf"))])
# What a breach costs if no label mends it: more than any logit, and less than dropping a kept head.
UNMENDED = 1000.0
# A change can leave a breach on a word that has been passed.
_PASSES = 4


@compiled(nogil=True)
def choose_labels(
    label_scores: np.ndarray,
    lengths: np.ndarray,
    facts: np.ndarray,
    heads: np.ndarray,
    relations: np.ndarray,
    rules: int,
    labels: np.ndarray,
    losses: np.ndarray,
    blames: np.ndarray,
) -> None:
    """
    Fill `labels` (batch, position) with the best of `label_scores`, and change them until they keep `rules`.

    `relations` has shape (label,). `losses` (batch,) gets the score that each sentence gave up, and `blames`
    (batch, position) how much of it might be saved if the word had another head. Both start at 0.
    """
    nodes = np.zeros(heads.shape[1], NODE)
    for sentence in range(len(lengths)):
        tree = nodes[: lengths[sentence] + 1]
        for word in range(1, len(tree)):
            node = tree[word]
            node.facts, node.head = facts[sentence, word], heads[sentence, word]
            node.relation = node.facts.kept_relation
            labels[sentence, word] = _best_label(label_scores, sentence, word)
            if node.relation == NO_RELATION:
                node.relation = relations[labels[sentence, word]] if node.head else _ROOT
        link_dependents(tree)
        count = 0
        for head in range(1, len(tree)):
            if tree[head].first_dependent:
                count += check_family(tree, head, rules)
        if count:
            tree[tree[0].first_dependent].broken = 0
            losses[sentence] = _mend_tree(
                tree, label_scores[sentence], relations, rules, labels[sentence], blames[sentence]
            )


@compiled(nogil=True, inline="always")
def _best_label(scores: np.ndarray, sentence: int, word: int) -> int:
    """Twice as fast as NumPy's `argmax` on rows this short."""
    best_score, best = np.float32(-np.inf), 0
    for label in range(scores.shape[2]):
        score = scores[sentence, word, np.uint64(label)]
        best = label if score > best_score else best
        best_score = score if score > best_score else best_score
    return best


@compiled(nogil=True)
def _mend_tree(
    tree: np.ndarray,
    scores: np.ndarray,
    relations: np.ndarray,
    rules: int,
    labels: np.ndarray,
    blames: np.ndarray,
) -> float:
    """Take the breaches in turn, and make the change of one label that mends most for its cost."""
    loss = 0.0
    for _ in range(_PASSES):
        has_changed = False
        for word in range(1, len(tree)):
            if tree[word].broken:
                head = tree[word].head
                price, changed, label = _cheapest_change(tree, head, scores, relations, rules, labels)
                if changed:
                    _blame_dependents(tree, head, price, blames)
                    loss += scores[changed, labels[changed]] - scores[changed, label]
                    labels[changed], tree[changed].relation = label, relations[label]
                    _check_around(tree, changed, rules)
                    has_changed = True
        if not has_changed:
            break
    for word in range(1, len(tree)):
        if tree[word].broken:
            loss += UNMENDED
            blames[word] = UNMENDED
    return loss


@compiled(nogil=True)
def _cheapest_change(
    tree: np.ndarray, head: int, scores: np.ndarray, relations: np.ndarray, rules: int, labels: np.ndarray
) -> tuple[float, int, int]:
    """The cost for each breach mended, the word (a dependent in breach, `head`, or 0) and its new label."""
    best_price, best_word, best_label = UNMENDED, 0, 0
    word, broken = tree[head].first_dependent, 0
    while word:
        if tree[word].broken:
            broken |= tree[word].broken
            price, label = _cheapest_label(
                tree, word, scores[word], labels[word], relations, rules, best_price
            )
            if price < best_price:
                best_price, best_word, best_label = price, word, label
        word = tree[word].next_sibling
    if broken & _TURN_ON_HEAD:
        price, label = _cheapest_label(tree, head, scores[head], labels[head], relations, rules, best_price)
        if price < best_price:
            return price, head, label
    return best_price, best_word, best_label


@compiled(nogil=True)
def _cheapest_label(
    tree: np.ndarray,
    word: int,
    scores: np.ndarray,
    old_label: int,
    relations: np.ndarray,
    rules: int,
    price_to_beat: float,
) -> tuple[float, int]:
    """Try a word's labels from the best down, until none can cost less for each breach that it mends."""
    node, best_price, best_label = tree[word], price_to_beat, old_label
    if node.head == 0 or node.facts.kept_relation != NO_RELATION:
        return best_price, best_label
    before = _check_around(tree, word, rules)
    label = _next_best(scores, np.int64(-1))
    while label >= 0 and scores[old_label] - scores[label] < best_price * before:
        node.relation = relations[label]
        if label != old_label and not broken_by_tag(tree, word) & rules:
            cost, mended = scores[old_label] - scores[label], before - _check_around(tree, word, rules)
            if mended > 0 and cost < best_price * mended:
                best_price, best_label = cost / mended, label
        label = _next_best(scores, label)
    node.relation = relations[old_label]
    _check_around(tree, word, rules)
    return best_price, best_label


@compiled(nogil=True)
def _next_best(scores: np.ndarray, last: int) -> int:
    """The label that ranks after `last`, or first if that is -1. Ties go by place; -1 means none is left."""
    ceiling = scores[last] if last >= 0 else np.inf
    best_score, best = -np.inf, -1
    for label in range(len(scores)):
        if scores[label] > best_score and (
            scores[label] < ceiling or scores[label] == ceiling and label > last
        ):
            best_score, best = scores[label], label
    return best


@compiled(nogil=True)
def _blame_dependents(tree: np.ndarray, head: int, price: float, blames: np.ndarray) -> None:
    word = tree[head].first_dependent
    while word:
        if tree[word].broken:
            blames[word] = max(blames[word], price)
        word = tree[word].next_sibling


@compiled(nogil=True)
def _check_around(tree: np.ndarray, word: int, rules: int) -> int:
    """Check the two families that a word's label bears on."""
    return int(check_family(tree, tree[word].head, rules) + check_family(tree, word, rules))
