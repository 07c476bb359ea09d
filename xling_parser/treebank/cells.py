"""Values from Python as cells of CoNLL-U, and back. A value that no cell can hold raises `ValueError`."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from numbers import Integral

from xling_parser.treebank.tags import BLANK, UPOS, UPOS_IDS

_NOT_IN_A_CELL = re.compile(r"[\t\n\r\0\ud800-\udfff]")
_REPEATED_SPACE = re.compile(r"\s{2,}")


def tidy(text: str) -> str:
    """`text` as the UD validator wants it: composed (NFC), with no space around it and none repeated."""
    text = unicodedata.normalize("NFC", text)
    return text if text.isalnum() else _REPEATED_SPACE.sub(" ", text.strip())


def checked_text(text: str) -> str:
    if _NOT_IN_A_CELL.search(text):
        raise ValueError(f"{text!r:.40} holds a tab, a line break or something that is not text")
    return tidy(text)


def checked_form(form: str) -> str:
    if (form.isascii() and form.isalnum()) or (form := checked_text(form)):
        return form
    raise ValueError("the word is empty")


@lru_cache(maxsize=256)
def checked_upos(tag: str) -> str:
    tag_id = UPOS_IDS.get(tag.strip().upper() or BLANK)
    if tag_id is None:
        raise ValueError(f"{tag!r:.40} is not a universal tag; expected one of {', '.join(UPOS[1:])}")
    return UPOS[tag_id]


def to_cell(column: str, value: object) -> str:
    """`value` in the column that `Word` calls `column`. `None` is blank; FEATS and MISC may be mappings."""
    if column == "head" and value not in (None, BLANK):
        if isinstance(value, Integral) and int(value) >= 0:
            return str(int(value))
        raise ValueError(f"the head is {value!r:.40}; expected a word's id, 0 for the root, or None")
    if isinstance(value, Mapping) and column in ("feats", "misc"):
        keys = sorted(value, key=str.lower) if column == "feats" else list(value)
        items = [f"{key}={value[key]}" if value[key] != "" else key for key in keys if value[key] is not None]
        if any("|" in item for item in items):
            raise ValueError(f"a key or value of {column} holds a |, which separates them")
        value = "|".join(items)
    if value is None:
        value = ""
    if not isinstance(value, str):
        raise ValueError(f"{column} is {value!r:.40}; expected a string")
    if column == "form":
        return checked_form(value)
    if column == "upos":
        return checked_upos(value)
    return checked_text(value) or BLANK


def attributes(cell: str) -> dict[str, str]:
    """FEATS or MISC by key. An item with no `=` has the value ""."""
    items = [] if cell == BLANK else [item.partition("=") for item in cell.split("|")]
    return {key: value for key, _, value in items}
