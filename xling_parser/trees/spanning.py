"""The maximum spanning tree with a single root (Edmonds 1967; Tarjan 1977; Gabow and Tarjan 1984)."""

import numpy as np
from numpy.typing import NDArray

from xling_parser.compiling import compiled
from xling_parser.trees.scores import bounded, checked_batch


def spanning_trees(scores: np.ndarray, lengths: np.ndarray) -> NDArray[np.int64]:
    """
    Return the heads of each sentence's best tree in which the root has exactly one dependent.

    `scores` has shape (batch, dependent, head) and the result (batch, position). Time is quadratic in the
    sentence length at worst. The result is a tree whatever the scores hold, NaN included.
    """
    scores, lengths = checked_batch(scores, lengths)
    batch_size, width, _ = scores.shape
    heads = np.zeros((batch_size, width), dtype=np.int64)
    incoming = np.empty((width, width))
    discounts = np.empty(width)
    tables = np.empty((7, 2 * width), dtype=np.int64)
    _decode_batch(scores, lengths, heads, incoming, discounts, tables)
    return heads


@compiled(nogil=True)
def _decode_batch(
    scores: np.ndarray,
    lengths: np.ndarray,
    heads: np.ndarray,
    incoming: np.ndarray,
    discounts: np.ndarray,
    tables: np.ndarray,
) -> None:
    parents, arc_heads, arc_dependents = tables[0], tables[1], tables[2]
    for sentence in range(len(lengths)):
        length = lengths[sentence]
        _choose_best_heads(scores[sentence], length, heads[sentence])
        if length > 0 and not _is_tree(heads[sentence], length, parents):
            last_node = _contract(scores[sentence], length, incoming, discounts, tables)
            _expand(last_node, parents, arc_heads, arc_dependents, heads[sentence])


@compiled(nogil=True)
def _choose_best_heads(scores: np.ndarray, length: int, heads: np.ndarray) -> None:
    for dependent in range(1, length + 1):
        best_score, best_head = np.float32(-np.inf), 0
        for head in range(length + 1):
            # Selecting, with an unsigned index, compiles to a loop with no branch to mispredict.
            score = scores[dependent, np.uint64(head)] if head != dependent else np.float32(-np.inf)
            best_head = head if score > best_score else best_head
            best_score = score if score > best_score else best_score
        heads[dependent] = best_head


@compiled(nogil=True)
def _is_tree(heads: np.ndarray, length: int, reached_from: np.ndarray) -> bool:
    root_count = 0
    for word in range(1, length + 1):
        reached_from[word] = 0
        root_count += heads[word] == 0
    for word in range(1, length + 1):
        ancestor = word
        while ancestor != 0 and reached_from[ancestor] == 0:
            reached_from[ancestor] = word
            ancestor = heads[ancestor]
        if ancestor != 0 and reached_from[ancestor] == word:
            return False
    return root_count == 1


@compiled(nogil=True)
def _contract(
    scores: np.ndarray, length: int, incoming: np.ndarray, discounts: np.ndarray, tables: np.ndarray
) -> int:
    """
    Follow best heads along a path, merging each cycle into a new node, and return the last node made.

    Words are nodes 1 to `length`, and cycles are numbered on from there. Arcs from the root are held back
    until a single node is left, so exactly one of them is used. `incoming[depth, head]` scores the best arc
    from `head` into the node at that depth of the path, less the arcs inside the node that it would displace.
    """
    # By node: the cycle that absorbed it, and the arc that it chose.
    parents, arc_heads, arc_dependents = tables[0], tables[1], tables[2]
    # By depth on the path: the node, and where its words start in `visited`.
    nodes, starts = tables[3], tables[4]
    # Words in the order of their first visit, and by word, the depth of its node.
    visited, depths = tables[5], tables[6]
    for word in range(length + 1):
        depths[word] = -1

    last_node, visited_count, top, head = length, 0, -1, 1
    while head != 0:
        if depths[head] < 0:
            top += 1
            nodes[top], starts[top], visited[visited_count] = head, visited_count, head
            visited_count += 1
            discounts[head] = 0.0
            for other in range(length + 1):
                incoming[top, other] = bounded(scores[head, other])
        else:
            last_node += 1
            bottom = depths[head]
            parents[nodes[bottom]] = last_node
            for depth in range(bottom + 1, top + 1):
                parents[nodes[depth]] = last_node
                for other in range(length + 1):
                    incoming[bottom, other] = max(incoming[bottom, other], incoming[depth, other])
            top = bottom
            nodes[top] = last_node
        for index in range(starts[top], visited_count):
            depths[visited[index]] = top
            incoming[top, visited[index]] = -np.inf

        # Once the node holds every word, only the root is left to choose.
        best_score, head = -np.inf, 0
        for other in range(1, length + 1):
            if incoming[top, other] > best_score:
                best_score, head = incoming[top, other], other
        for other in range(length + 1):
            incoming[top, other] -= best_score

        arc_heads[nodes[top]] = head
        best_entry = -np.inf
        for index in range(starts[top], visited_count):
            word = visited[index]
            entry = bounded(scores[word, head]) - discounts[word]
            if entry > best_entry:
                best_entry, arc_dependents[nodes[top]] = entry, word
            discounts[word] += best_score
    return last_node


@compiled(nogil=True)
def _expand(
    last_node: int, parents: np.ndarray, arc_heads: np.ndarray, arc_dependents: np.ndarray, heads: np.ndarray
) -> None:
    """Keep each node's arc, outermost first, unless an arc kept earlier already enters that node."""
    for node in range(last_node, 0, -1):
        if arc_heads[node] >= 0:
            inner = arc_dependents[node]
            heads[inner] = arc_heads[node]
            while inner != node:
                arc_heads[inner] = -1
                inner = parents[inner]
