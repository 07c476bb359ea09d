"""Finding out which language each sentence is in."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from xling_parser.treebank.block import Block
from xling_parser.treebank.errors import InputError

# A code becomes part of a path, so it may hold no separator.
LANGUAGE_CODE = re.compile(r"[A-Za-z][\w-]{0,39}", re.ASCII)
_COMMENT = re.compile(rb"\n#[ \t]*lang[ \t]*=([^\n]*)")
_FILE_PREFIX = re.compile(r"[a-z]{2,3}(?=[_.-])")


class Language(NamedTuple):
    """A language in a block: its code, what named it, and which words are in it."""

    code: str
    source: str
    words: np.ndarray


def languages_of(block: Block) -> list[Language]:
    """By each sentence's `# lang = xx` comment, or else by a file name such as `fr_gsd-ud-test.conllu`."""
    ids = np.full(len(block), -1)
    codes: dict[str, int] = {}
    # Comments after the last sentence's words belong to no sentence.
    for comment in _COMMENT.finditer(b"\n" + block.text[: block.cells[-1, 0]].tobytes()):
        sentence = np.searchsorted(block.spans, comment.start(), side="right") - 1
        code = comment[1].decode().strip()
        if not LANGUAGE_CODE.fullmatch(code):
            cause = f"the sentence's `# lang` is {code[:40]!r}; expected a code such as fr"
            raise InputError(block.path, block.lines[block.offsets[sentence]], cause)
        ids[sentence] = codes.setdefault(code, len(codes))
    ids = np.repeat(ids, np.diff(block.offsets))
    languages = [Language(code, "`# lang`", np.flatnonzero(ids == index)) for code, index in codes.items()]
    if prefix := _FILE_PREFIX.match(Path(block.path).name):
        languages.append(Language(prefix[0], "the file's name", np.flatnonzero(ids < 0)))
    else:
        block.refuse(
            ids < 0,
            "the sentence's language is unknown; give it a comment such as `# lang = fr`, "
            "name the file like fr-test.conllu, or set the lexicon's `language`",
        )
    return [language for language in languages if len(language.words)]
