"""Any number of trees as one document, made piece by piece so that memory stays flat."""

from collections.abc import Iterable, Iterator
from html import escape
from os import PathLike
from pathlib import Path
from tempfile import SpooledTemporaryFile

from xling_parser.pictures import svg
from xling_parser.pictures.figure import to_figure
from xling_parser.pictures.scripts import visible, width_in_ems
from xling_parser.pictures.terminal import to_text
from xling_parser.pictures.tree import Tree
from xling_parser.treebank.errors import UsageError
from xling_parser.treebank.files import StrPath
from xling_parser.treebank.sentence import Sentence

FORMATS = ("text", "svg", "html")
_SUFFIXES = {".txt": "text", ".svg": "svg", ".html": "html", ".htm": "html"}
_SPOOL_BYTES = 4 << 20
_PAGE_START = """<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; font-family: system-ui, sans-serif; }}
figure {{ border-bottom: 1px solid #8884; content-visibility: auto; contain-intrinsic-height: auto 16em; }}
</style>
</head>
<body>
"""


def format_of(path: StrPath) -> str:
    """The format that a file's name asks for. It may end in a further suffix for compression."""
    name = Path(str(path).lower().removesuffix(".gz").removesuffix(".xz"))
    if name.suffix not in _SUFFIXES:
        raise UsageError(f"cannot tell a format from {path}; use {', '.join(_SUFFIXES)} or give --format")
    return _SUFFIXES[name.suffix]


def draw(sentences: Sentence | Iterable[Sentence], format: str = "text") -> str:
    """The trees as one document, as `xling draw` writes it. `format` is "text", "svg" or "html"."""
    if isinstance(sentences, str | PathLike):
        raise TypeError("expected sentences; for a file, call `draw(xling_parser.read(path))`")
    numbered = enumerate([sentences] if isinstance(sentences, Sentence) else sentences, 1)
    return "".join(document((sentence.to_tree(number) for number, sentence in numbered), format))


def document(
    trees: Iterable[Tree], format: str, *, title: str = "Trees", colour: bool = False
) -> Iterator[str]:
    """The pieces of a document in one of `FORMATS`. `title` is for HTML, and `colour` for text."""
    if format == "text":
        return (to_text(tree, colour=colour) + "\n" for tree in trees)
    if format == "svg":
        return _svg_document(trees)
    if format == "html":
        return _html_document(trees, title)
    raise UsageError(f"expected one of the formats {', '.join(FORMATS)}, but got {format!r}")


def _html_document(trees: Iterable[Tree], title: str) -> Iterator[str]:
    # Held back until the first tree is read, so that a bad file leaves no half page.
    figures = map(to_figure, trees)
    yield _PAGE_START.format(title=escape(visible(title))) + next(figures, "")
    yield from figures
    yield "</body>\n</html>\n"


def _svg_document(trees: Iterable[Tree]) -> Iterator[str]:
    width = height = svg.MARGIN
    # The opening tag needs the size of the whole, which is known only at the end.
    with SpooledTemporaryFile(_SPOOL_BYTES, "w+", encoding="utf-8") as body:
        for tree in trees:
            picture = svg.to_picture(tree)
            name = svg.text_element(tree.name, svg.MARGIN, 0, ' opacity="0.7"')
            height += svg.SMALL_SIZE
            body.write(f'<g transform="translate(0 {height})">{name}\n{picture.elements}</g>\n')
            name_width = round(svg.SMALL_SIZE * width_in_ems(tree.name)) + 2 * svg.MARGIN
            width, height = max(width, picture.width, name_width), height + picture.height
        body.seek(0)
        # An image cannot know the colour of the page behind it, so it brings its own.
        yield svg.opening_tag(width, height) + '<rect width="100%" height="100%" fill="white"/>\n'
        yield '<g color="#1f2328" fill="currentColor">\n'
        yield from body
    yield "</g>\n</svg>\n"
