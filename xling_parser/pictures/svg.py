"""One tree as SVG: words in reading order, with arcs above them and notes below."""

from html import escape
from itertools import accumulate, pairwise
from math import fsum
from typing import NamedTuple

from xling_parser.pictures.layout import stack
from xling_parser.pictures.scripts import width_in_ems
from xling_parser.pictures.tree import DOUBTFUL, NO_HEAD, WRONG_HEAD, Node, Tree

# In pixels.
MARGIN, SMALL_SIZE = 12, 12
_WORD_SIZE, _LINE_HEIGHT, _LEVEL_HEIGHT, _WORD_GAP, _FOOT_GAP, _CORNER = 17, 17, 25, 16, 7, 8
# Both can be read on white and on near-black. All else takes the colour of the surrounding text.
_DOUBT_COLOUR, _ERROR_COLOUR = "#2f7de1", "#e0403f"
_FONT = f'font-family="system-ui, sans-serif" font-size="{SMALL_SIZE}"'


class Picture(NamedTuple):
    """SVG elements and the room that they take. They use no IDs or style sheets, so a page can hold many."""

    elements: str
    width: int
    height: int


def opening_tag(width: int, height: int) -> str:
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {_FONT} fill="currentColor" direction="ltr">\n'


def to_picture(tree: Tree) -> Picture:
    nodes = tree.nodes
    arcs = sorted((node for node in nodes if node.head > 0), key=lambda node: abs(node.id - node.head))
    levels = dict(zip((node.id for node in arcs), stack(map(_span, arcs), len(nodes)), strict=True))
    top_level = max(levels.values(), default=0) + 1
    floor = MARGIN + top_level * _LEVEL_HEIGHT + SMALL_SIZE
    feet = _feet(nodes, levels)
    centres, width = _centres(nodes, arcs, feet)
    is_mirrored = tree.is_right_to_left

    def place(word: int, shift: float = 0) -> int:
        distance = round(centres[word - 1] + shift)
        return width - distance if is_mirrored else distance

    elements = []
    for node in nodes:
        if node.head != NO_HEAD:
            end = place(node.id, feet[node.id, node.id])
            start = place(node.head, feet[node.head, node.id]) if node.head else end
            elements.append(
                _arc(node, start, end, floor, floor - levels.get(node.id, top_level) * _LEVEL_HEIGHT)
            )
        elements.append(_word(node, place(node.id), floor + _WORD_SIZE + 3, is_mirrored))
    lines = 1 + max(len(node.marks) for node in nodes)
    height = floor + _WORD_SIZE + 6 + lines * _LINE_HEIGHT + MARGIN
    return Picture('<g text-anchor="middle">\n' + "\n".join(elements) + "\n</g>\n", width, height)


def _span(node: Node) -> tuple[int, int]:
    """The gaps between words that the arc into `node` passes over."""
    return min(node.id, node.head) - 1, max(node.id, node.head) - 1


def _feet(nodes: list[Node], levels: dict[int, int]) -> dict[tuple[int, int], float]:
    """By word and dependent, how far from the word's centre an arc stands. Taller arcs stand further in."""
    standing: dict[int, list[tuple[float, int]]] = {node.id: [] for node in nodes}
    for node in nodes:
        if node.head == 0:
            standing[node.id].append((0, node.id))
        elif node.head > 0:
            lean = (1 if node.head > node.id else -1) / levels[node.id]
            standing[node.id].append((lean, node.id))
            standing[node.head].append((-lean, node.id))
    return {
        (word, dependent): (rank - (len(arcs) - 1) / 2) * _FOOT_GAP
        for word, arcs in standing.items()
        for rank, (_, dependent) in enumerate(sorted(arcs))
    }


def _centres(
    nodes: list[Node], arcs: list[Node], feet: dict[tuple[int, int], float]
) -> tuple[list[float], int]:
    """Each word's distance from the edge where reading starts, and the width of the picture."""
    widths = []
    for node in nodes:
        small = [_caption(node), *map(str, node.marks)]
        widths.append(max(_WORD_SIZE * width_in_ems(node.form), SMALL_SIZE * max(map(width_in_ems, small))))
    for (word, dependent), shift in feet.items():
        # The root's label is centred on its foot, and must not run off the picture.
        label = nodes[dependent - 1].label if nodes[dependent - 1].head == 0 else ""
        widths[word - 1] = max(widths[word - 1], 2 * abs(shift) + SMALL_SIZE * width_in_ems(label))
    gaps = [(left + right) / 2 + _WORD_GAP for left, right in pairwise(widths)]
    for node in arcs:
        start, stop = _span(node)
        room = fsum(gaps[start:stop]) - feet[start + 1, node.id] + feet[stop + 1, node.id]
        gaps[start] += max(0, SMALL_SIZE * width_in_ems(node.label) + _CORNER - room)
    centres = list(accumulate(gaps, initial=MARGIN + widths[0] / 2))
    return centres, round(centres[-1] + widths[-1] / 2 + MARGIN)


def _arc(node: Node, start: int, end: int, floor: int, top: int) -> str:
    """An arrow from `start` to `end`, with its label. The root's arrow comes straight down."""
    route = f"M{end} {top}"
    if node.head:
        turn = _CORNER if end > start else -_CORNER
        route = f"M{start} {floor}V{top + _CORNER}q0 -{_CORNER} {turn} -{_CORNER}"
        route += f"H{end - turn}q{turn} 0 {turn} {_CORNER}"
    signs = [mark.sign for mark in node.marks]
    paint = f' color="{_colour(signs[0])}" fill="currentColor"' if signs else ""
    stroke = ' stroke-dasharray="5 3"' * (DOUBTFUL in signs) + ' stroke-width="2.5"' * (WRONG_HEAD in signs)
    return (
        f'<g class="arc"{paint}><path d="{route}V{floor - 6}" fill="none" stroke="currentColor"{stroke}/>'
        f'<path d="M{end} {floor}l-3.5 -8h7z"/>{text_element(node.label, (start + end) // 2, top - 5)}</g>'
    )


def _word(node: Node, x: int, y: int, is_mirrored: bool) -> str:
    direction = ' direction="rtl"' * is_mirrored
    lines = [text_element(node.form, x, y, f' class="form" font-size="{_WORD_SIZE}"{direction}')]
    below = [(_caption(node), ' opacity="0.7"')]
    below += [(str(mark), f' fill="{_colour(mark.sign)}"') for mark in node.marks]
    for line, (text, attributes) in enumerate(below, 1):
        lines.append(text_element(text, x, y + 3 + line * _LINE_HEIGHT, attributes))
    return "".join(lines)


def _caption(node: Node) -> str:
    return f"{node.id} {node.upos}"


def _colour(sign: str) -> str:
    return _DOUBT_COLOUR if sign == DOUBTFUL else _ERROR_COLOUR


def text_element(text: str, x: int, y: int, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y}"{attributes}>{escape(text)}</text>'
