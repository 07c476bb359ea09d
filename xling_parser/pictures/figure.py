"""One tree as HTML."""

from html import escape

from xling_parser.pictures import svg
from xling_parser.pictures.tree import Tree


def to_figure(tree: Tree) -> str:
    """A tree as an HTML element that needs no style sheet. A wide one scrolls, from its first word."""
    picture = svg.to_picture(tree)
    name = f'<bdi style="opacity:0.7">{escape(tree.name)}</bdi>\u2003' if tree.name else ""
    direction = "rtl" if tree.is_right_to_left else "ltr"
    return (
        f'<figure dir="{direction}" style="margin:1em 0"><figcaption>{name}{escape(tree.text)}</figcaption>'
        # Notebooks shrink an image to fit its parent, so the parent is as wide as the image.
        f'<div style="overflow-x:auto"><div dir="ltr" style="width:{picture.width}px">'
        f"{svg.opening_tag(picture.width, picture.height)}{picture.elements}</svg></div></div></figure>\n"
    )
