import re
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from xling_parser.drawing.documents import document
from xling_parser.drawing.marking import block_trees
from xling_parser.pictures.layout import stack
from xling_parser.pictures.terminal import to_text
from xling_parser.treebank.conllu import conllu_from_string
from xling_parser.treebank.errors import InputError
from xling_parser.treebank.sentence import Sentence


def conllu(heads, forms=None, deprel="dep", misc="_"):
    rows = [
        f"{number}\t{form}\t_\tX\t_\t_\t{head}\t{'root' if head == 0 else deprel}\t_\t{misc}\n"
        for number, (head, form) in enumerate(zip(heads, forms or ["w"] * len(heads), strict=True), 1)
    ]
    return "".join(rows) + "\n"


def tree_of(text, gold=None, **options):
    (tree,) = block_trees(next(conllu_from_string(text)), gold and next(conllu_from_string(gold)), **options)
    return tree


def svg_of(tree):
    return ElementTree.fromstring("".join(document([tree], "svg")))


def of_class(picture, name):
    return picture.findall(f".//*[@class='{name}']")


def word_centres(picture):
    return [int(word.get("x")) for word in of_class(picture, "form")]


@st.composite
def any_heads(draw):
    """Trees, projective or not, in which some heads may be blank."""
    order = draw(st.permutations(range(1, draw(st.integers(1, 12)) + 1)))
    heads = {word: draw(st.sampled_from([*order[:rank], "_"])) for rank, word in enumerate(order) if rank}
    return [heads.get(word, 0) for word in sorted(order)]


def follow_arrow(rows, row):
    """The head that a reader finds by tracing the arrow on a row back to its joint, and along the upright."""
    if "►" not in rows[row]:
        return "_"
    joints = [match.start() for match in re.finditer("[┌├└]", rows[row].partition("►")[0])]
    if not joints:
        return 0
    (column,) = joints
    first = max(above for above in range(row + 1) if rows[above][column] == "┌")
    last = min(below for below in range(row, len(rows)) if rows[below][column] == "└")
    (head,) = (
        other + 1
        for other in range(first, last + 1)
        if rows[other][column] != "│" and "►" not in rows[other][column:]
    )
    return head


@given(any_heads())
def test_heads_can_be_read_back_from_the_terminal(heads):
    rows = Sentence(conllu(heads)).draw().split("\n")[1:]
    assert [follow_arrow(rows, row) for row in range(len(heads))] == heads


@given(any_heads(), st.sampled_from(["w", "كتاب"]))
def test_heads_can_be_read_back_from_svg(heads, form):
    picture = svg_of(tree_of(conllu(heads, [form] * len(heads))))
    centres = word_centres(picture)
    found, feet = {}, []
    for line, arrowhead, _ in of_class(picture, "arc"):
        ends = [int(re.match(r"M(\d+)", path.get("d"))[1]) for path in (line, arrowhead)]
        head, dependent = (1 + centres.index(min(centres, key=lambda x: abs(x - end))) for end in ends)
        found[dependent] = 0 if head == dependent else head
        feet += set(ends)
    assert [found.get(word, "_") for word in range(1, len(heads) + 1)] == heads
    assert len(set(feet)) == len(feet)


@given(st.lists(st.sets(st.integers(0, 9), min_size=2, max_size=2).map(sorted)))
def test_a_span_lies_above_the_earlier_ones_that_it_overlaps(spans):
    for (earlier, lower), (later, upper) in combinations(zip(spans, stack(spans, 9), strict=True), 2):
        assert lower < upper or not set(range(*earlier)) & set(range(*later))


def test_neighbouring_spans_share_a_level():
    assert stack([(0, 1), (1, 2), (0, 3)], 3) == [1, 1, 2]


@pytest.mark.parametrize("heads", [list(range(2000)), [0] + [1] * 1999], ids=["deep", "flat"])
def test_a_very_long_sentence(heads):
    tree = tree_of(conllu(heads))
    assert to_text(tree).count("►") == len(of_class(svg_of(tree), "arc")) == 2000


def test_right_to_left_sentences_start_on_the_right():
    centres = word_centres(svg_of(tree_of(conllu([2, 0, 2], ["Tom", "קרא", "ספר"]))))
    assert centres == sorted(centres, reverse=True)
    centres = word_centres(svg_of(tree_of(conllu([2, 0, 2], ["ספר", "means", "book"]))))
    assert centres == sorted(centres)


def test_notes_line_up_after_wide_and_combining_characters():
    text = conllu([0, 1, 1, 1], ["料理", "cafe\u0301", "סֵפֶר", "a"], misc="HeadProb=0.1")
    rows = Sentence(text).draw().split("\n")[1:]
    assert len({cell_len(row.partition("? head")[0]) for row in rows}) == 1


def test_wide_words_get_room_in_svg():
    left, right = word_centres(svg_of(tree_of(conllu([0, 1], ["料理" * 5] * 2))))
    assert right - left > 10 * 17


@pytest.mark.parametrize(
    ("form", "shown"),
    [
        ("<b>", "<b>"),
        ("[red]", "[red]"),
        ("&amp;", "&amp;"),
        ("\x1b[2J", r"\x1b[2J"),
        ("a\u202eb", r"a\u202eb"),
        ("a\u2028\uffff", r"a\u2028\uffff"),
        ("\u200b", r"\u200b"),
        ("می\u200cرود", "می\u200cرود"),
    ],
)
def test_words_stay_text(form, shown):
    text = f"# sent_id = {form}\n" + conllu([0, 1], [form, form], deprel=form)
    assert Sentence(text).draw().count(shown) == 6
    assert [word.text for word in of_class(svg_of(tree_of(text)), "form")] == [shown, shown]
    figure = ElementTree.fromstring(Sentence(text)._repr_html_())
    assert "".join(figure.itertext()).count(shown) == 6


def test_doubts_are_marked_below_the_threshold():
    text = conllu([0], misc="SpaceAfter=No|HeadProb=0.500|DeprelProb=0.800")
    marks = [list(map(str, tree_of(text, threshold=level).nodes[0].marks)) for level in (0.5, 0.7, 0.9)]
    assert marks == [[], ["? head 0.5"], ["? head 0.5", "? label 0.8"]]
    assert svg_of(tree_of(text)).find(".//*[@stroke-dasharray]") is not None


def test_errors_are_told_apart_without_colour():
    tree = tree_of(conllu([0, 1, 2, "_"], deprel="obj"), gold=conllu([0, 1, 1, 1], deprel="nsubj"))
    assert [node.label for node in tree.nodes] == ["root", "obj !", "obj ×", "obj"]
    for picture in (to_text(tree), "".join(svg_of(tree).itertext())):
        assert "! gold label nsubj" in picture and "× gold head 1 (nsubj)" in picture


def test_a_subtype_is_no_error():
    assert not tree_of(conllu([0, 1], deprel="nmod"), gold=conllu([0, 1], deprel="nmod:poss")).is_marked


def test_an_unparsed_sentence_shows_its_words():
    html = Sentence(conllu(["_", "_"], ["one", "two"], deprel="_"))._repr_html_()
    assert ">two</text>" in html and "<path" not in html


@pytest.mark.parametrize("text", [conllu([2, 1], ["<b>", "w"]), conllu([0, 7]), conllu(["x"]), "1\t<b>\n"])
def test_a_faulty_sentence_shows_its_fault_in_a_notebook(text):
    html = Sentence(text)._repr_html_()
    assert "Cannot draw the sentence, line" in html and "<b>" not in html
    with pytest.raises(InputError):
        Sentence(text).draw()
