"""
Trees in the terminal, one word on each row.

The lines come before the words, so neither a script's direction nor its width can bend them.
"""

from rich.cells import cell_len
from rich.style import Style

from xling_parser.pictures.layout import stack
from xling_parser.pictures.scripts import is_right_to_left
from xling_parser.pictures.tree import DOUBTFUL, NO_HEAD, Node, Tree

# One very long word should not push every other row's notes off the screen.
_WIDEST_COLUMN = 30


def to_text(tree: Tree, *, colour: bool = False) -> str:
    """A heading and a row for each word: its arcs, relation, ID, tag, form and notes."""
    nodes = tree.nodes
    columns = [
        _branches(nodes),
        _padded([node.label for node in nodes]),
        [str(node.id).rjust(len(str(len(nodes)))) for node in nodes],
        _padded([node.upos for node in nodes]),
        _padded([node.form for node in nodes]),
    ]
    rows = [f"# {tree.name}: {tree.text}" if tree.name else f"# {tree.text}"]
    for node, branches, *cells in zip(nodes, *columns, strict=True):
        row = "  ".join(cells)
        if node.marks:
            # The left-to-right mark keeps the notes from being drawn into a right-to-left word's run.
            row += "\u200e" * is_right_to_left(node.form) + "".join(f"  {mark}" for mark in node.marks)
            if colour:
                row = Style(color="blue" if node.marks[0].sign == DOUBTFUL else "red", bold=True).render(row)
        rows.append(f"{branches} {row.rstrip(' ')}")
    return "\n".join(rows) + "\n"


def _padded(cells: list[str]) -> list[str]:
    widths = [cell_len(cell) for cell in cells]
    column_width = min(max(widths), _WIDEST_COLUMN)
    return [cell + " " * (column_width - width) for cell, width in zip(cells, widths, strict=True)]


def _branches(nodes: list[Node]) -> list[str]:
    """Each row's lines. A head has one upright line, from which an arrow leaves for each dependent."""
    dependents: dict[int, list[int]] = {}
    for node in nodes:
        dependents.setdefault(node.head, []).append(node.id)
    top_down = dependents.get(0, []) + dependents.get(NO_HEAD, [])
    for word in top_down:
        top_down.extend(dependents.get(word, []))
    # A head is stacked after its dependents, so that arrows always point towards the words.
    spans = {
        head: (min(head, dependents[head][0]), max(head, dependents[head][-1]) + 1)
        for head in reversed(top_down)
        if head in dependents
    }
    levels = stack(spans.values(), len(nodes) + 1)
    width = 3 * max(levels, default=0) + 2
    uprights = {head: width - 3 * level for head, level in zip(spans, levels, strict=True)}
    rows = {node.id: [" "] * width for node in nodes}
    for node in nodes:
        row, own = rows[node.id], uprights.get(node.id, width)
        row[own:] = ["─"] * (width - own)
        if node.head != NO_HEAD:
            start = uprights.get(node.head, 0)
            row[start:own] = ["─"] * (own - start - 1) + ["►"]
    for head, (start, stop) in spans.items():
        for word in range(start, stop):
            # An unbroken upright is a crossing, not a joint.
            is_joint = word == head or nodes[word - 1].head == head
            joint = "┌" if word == start else "└" if word == stop - 1 else "├"
            rows[word][uprights[head]] = joint if is_joint else "│"
    return ["".join(row) for row in rows.values()]
