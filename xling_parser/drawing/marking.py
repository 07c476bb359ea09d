"""The trees of a block, with marks where they differ from the gold ones."""

from collections.abc import Iterator

from xling_parser.pictures.scripts import visible
from xling_parser.pictures.tree import DOUBT_THRESHOLD, WRONG_HEAD, WRONG_LABEL, Mark, Tree
from xling_parser.scoring.attachment import word_outcomes
from xling_parser.treebank.annotation import gold_heads, has_deprel, kept_heads
from xling_parser.treebank.block import NO_HEAD, Block
from xling_parser.treebank.tags import BLANK


def block_trees(
    block: Block,
    gold: Block | None = None,
    *,
    threshold: float = DOUBT_THRESHOLD,
    first_number: int | None = None,
) -> Iterator[Tree]:
    """The trees of a block. Heads may be blank, but an `InputError` says where they fit no tree."""
    is_complete = not (block.heads == NO_HEAD).any() and not has_deprel(block, BLANK).any()
    heads = gold_heads(block) if is_complete else kept_heads(block)
    trees = (
        sentence.to_tree(first_number and first_number + index, threshold=threshold)
        for index, sentence in enumerate(block)
    )
    if gold is None:
        yield from trees
        return
    outcomes = iter(word_outcomes(gold, heads, block.deprels).tolist())
    for tree, gold_sentence in zip(trees, gold, strict=True):
        nodes = []
        for node, gold_word in zip(tree.nodes, gold_sentence, strict=True):
            _, head_is_right, arc_is_right = next(outcomes)
            errors = []
            if not head_is_right and node.head != NO_HEAD:
                errors.append(Mark(WRONG_HEAD, f"gold head {gold_word.head} ({visible(gold_word.deprel)})"))
            elif head_is_right and not arc_is_right and node.deprel != BLANK:
                errors.append(Mark(WRONG_LABEL, f"gold label {visible(gold_word.deprel)}"))
            nodes.append(node._replace(marks=(*errors, *node.marks)))
        yield tree._replace(nodes=nodes)
